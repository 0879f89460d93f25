// One MCP exchange over HTTP. It keeps no session, so nothing of one user's outlives their request.

import { createMcpHandler } from "../libraries/mcp.js";
import { createMcpServer, type McpTarget } from "./server.js";

/** The caller has checked the credential and the origin, which the SDK does not, and has read the body. */
export function answerMcp(target: McpTarget, request: Request, parsedBody: unknown): Promise<Response> {
  // The tools never change, so there is nothing to subscribe to.
  return createMcpHandler(() => createMcpServer(target), { maxSubscriptions: 0 }).fetch(request, { parsedBody });
}
