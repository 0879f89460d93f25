// purrsist mcp: the Worker's MCP server, over stdio and on a local memory.

import { serveStdio, StdioServerTransport } from "../libraries/mcp.js";

import { createMcpServer } from "../mcp/server.js";
import type { Memory } from "../memory.js";
import { embedderOf, guardVectors, LLM, llmOf, REEMBED } from "./background.js";
import { command } from "./command.js";
import { interruption } from "./interrupt.js";
import { locate, MEMORY, withMemory } from "./open.js";
import { refuseWords } from "./parse.js";

export default command({
  usage: "[options]",
  about: "Serves the memory to an MCP client over stdin and stdout, until stdin closes.",
  examples: ["--storage ~/.purrsist"],
  options: {
    scope: { value: "NAME", help: "The tools write to this scope, and read it with the unscoped records" },
    ...REEMBED,
    ...LLM,
    ...MEMORY,
  },
  async run(call) {
    const { positionals, values, note } = call;
    refuseWords(positionals);
    const [embedder, llm] = [embedderOf(values), await llmOf(values)];
    if (embedder) await guardVectors((await withMemory(values, (memory) => memory.stats())).model, values, call);

    async function serve(memory: Memory): Promise<undefined> {
      const onerror = ({ message }: Error) => note(`purrsist: ${message}`);
      memory.on("error", onerror);
      const transport = new StdioServerTransport(process.stdin, process.stdout);
      const target = { memory, scope: values.scope, hasLlm: llm !== undefined };
      const server = serveStdio(() => createMcpServer(target), { transport, onerror });
      const { user, storage } = locate(values);
      note(`Serving the memory of ${JSON.stringify(user)} in ${storage.path} over stdio.`);
      await new Promise((end) => {
        const { onclose } = transport;
        transport.onclose = () => end(onclose?.());
        interruption().addEventListener("abort", end);
      });
      await server.close();
    }
    // The model loads behind the server, because a client would not wait for a download.
    return withMemory(values, serve, { embedder, llm, consolidate: {} });
  },
});
