// purrsist ui: the inspector, on a local memory.

import { randomBytes } from "node:crypto";

import type { Memory } from "../memory.js";
import { inspectorSite } from "../ui/site.js";
import { embedderOf, guardVectors, LLM, llmOf, REEMBED } from "./background.js";
import { command } from "./command.js";
import { listen, portOf } from "./listen.js";
import { locate, MEMORY, withExisting, withMemory } from "./open.js";
import { refuseWords } from "./parse.js";
import { print } from "./terminal.js";

export default command({
  usage: "[options]",
  about:
    "Serves the inspector on this computer alone, and prints its address. That holds a key, so keep it to yourself.",
  examples: ["--storage ~/.purrsist"],
  options: {
    port: { value: "N", help: "Default: any that is free" },
    ...REEMBED,
    ...LLM,
    ...MEMORY,
  },
  async run(call) {
    const { positionals, values, note } = call;
    refuseWords(positionals);
    const [port, embedder, llm] = [portOf(values.port ?? "0"), embedderOf(values), await llmOf(values)];
    await guardVectors((await withExisting(values, (memory) => memory.stats())).model, values, call);
    const [token, { user, storage }] = [randomBytes(32).toString("base64url"), locate(values)];

    // It starts no browser, because other users of the computer could read the key on that command line.
    async function onListening(address: string): Promise<void> {
      const url = `${address}/#${token}`;
      await print(`${values.json ? JSON.stringify({ url }) : url}\n`);
      note(`Open that to see the memory of ${JSON.stringify(user)} in ${storage.path}. Ctrl-C stops it.`);
    }
    const serve = (memory: Memory) =>
      listen({ host: "127.0.0.1", port, fetch: inspectorSite(memory, token), onListening });
    return withMemory(values, serve, { embedder, llm });
  },
});
