// MCP at /mcp. The credential chooses the user and the URL the scope, so a model can choose neither.

import { Hono } from "../../libraries/hono.js";
import { invalid } from "../../checks.js";
import { getMemory } from "../client.js";
import { HttpError } from "../http/failure.js";
import { actFor, type Face, type Gateway, namedUser, readJson, readQuery } from "../http/gateway.js";

/** JSON-RPC leaves the codes from here down to the server. */
const SERVER_ERROR = -32_000;

const routes = new Hono<Gateway>()
  .post("/mcp", async (c) => {
    const user = namedUser(c, "scope");
    const [scope, ...others] = readQuery(c).get("scope") ?? [];
    if (scope === "" || others.length > 0) invalid("The query of /mcp takes one scope, which is not empty.");
    // This refuses an array too, which would be many calls for one request's share of the rate.
    const body = await readJson(c);
    const memory = getMemory(c.env, await actFor(c, user));
    // The SDK builds its schemas as it loads, which an isolate that serves no MCP is spared.
    const { answerMcp } = await import("../../mcp/http.js");
    return answerMcp({ memory, scope, hasLlm: Boolean(c.env.PURRSIST_LLM_MODEL) }, c.req.raw, body);
  })
  .all("/mcp", () => {
    throw new HttpError(405, "unsupported", "This MCP server keeps no session or stream. Use POST.", { allow: "POST" });
  });

export const mcp: Face = {
  routes,
  paths: /^\/mcp$/,
  errorBody: ({ code, message }) => ({
    jsonrpc: "2.0",
    id: null,
    error: { code: SERVER_ERROR, message, data: { code } },
  }),
};
