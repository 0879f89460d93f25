// Who may come in: the origin of a page, and the credential of a caller.

import type { Context, MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { timingSafeEqual } from "hono/utils/buffer";
import { MemoryError } from "../../error.js";
import type { Caller, Gateway } from "./gateway.js";
import { verifyToken } from "./token.js";

// With no `allowHeaders`, an allowed origin may send what it asks for. Mem0's, MCP's and OpenAI's clients each
// add headers of their own, and none of those carries authority.
const answerCors = cors({
  origin: (origin) => origin,
  allowMethods: ["GET", "POST", "PUT", "PATCH", "DELETE"],
  exposeHeaders: ["retry-after", "www-authenticate", "x-should-retry", "mcp-session-id", "mcp-protocol-version"],
  maxAge: 7200,
});

/** Refuses another origin outright, where CORS alone would do the work and only hide the reply. */
export const checkOrigin: MiddlewareHandler<Gateway> = (c, next) => {
  const origin = c.req.header("origin");
  if (origin === undefined || origin === new URL(c.req.url).origin) return next();
  if (c.var.settings.origins.includes(origin)) return answerCors(c, next);
  throw new MemoryError("forbidden", "Pages of this origin may not call. Add it to PURRSIST_ALLOWED_ORIGINS.");
};

export async function identify(c: Context<Gateway>): Promise<Caller> {
  const { secret } = c.var.settings;
  const credential =
    /^(?:Bearer|Token) +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? c.req.header("x-api-key");
  if (!credential) {
    throw new MemoryError("unauthorized", `Send a user's token or the secret, as "Authorization: Bearer <it>".`);
  }
  return (await timingSafeEqual(secret, credential))
    ? { admin: true }
    : { user: await verifyToken(credential, secret) };
}
