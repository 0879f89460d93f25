// The tools as an MCP server, for any transport.

import { type CallToolResult, McpServer } from "../libraries/mcp.js";
import { MemoryError } from "../error.js";
import { advertised } from "../tools/input.js";
import { type Tool, TOOLS, type ToolTarget } from "../tools/tools.js";

/** A test holds the version to the package's. */
const SERVER = { name: "purrsist", version: "0.1.0" };

const INSTRUCTIONS =
  "This is the user's long-term memory. Recall before answering anything that may depend on earlier " +
  "conversations. Remember what will still matter later, and retire a fact once it stops being true. " +
  "read_blocks shows the notes that you keep for every conversation.";

export interface McpTarget extends ToolTarget {
  /** With an LLM, a fact that is added may end another. */
  hasLlm: boolean;
}

export function createMcpServer(target: McpTarget): McpServer {
  const server = new McpServer(SERVER, { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } });
  for (const tool of TOOLS) {
    const { name, description, input, readOnly, onlyAdds, idempotent = false } = tool;
    // To MCP, a tool that is not destructive only adds. The others can be undone, but they end or replace something.
    const annotations = {
      readOnlyHint: readOnly,
      destructiveHint: !readOnly && (!onlyAdds || target.hasLlm),
      idempotentHint: readOnly || idempotent,
      openWorldHint: false,
    };
    server.registerTool(name, { description, inputSchema: advertised(input), annotations }, (given) =>
      call(tool, target, given),
    );
  }
  return server;
}

async function call(tool: Tool, target: ToolTarget, input: unknown): Promise<CallToolResult> {
  try {
    const result = await tool.run(target, input);
    return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: result };
  } catch (thrown) {
    if (!(thrown instanceof MemoryError)) throw thrown;
    return { content: [{ type: "text", text: `${thrown.code}: ${thrown.message}` }], isError: true };
  }
}
