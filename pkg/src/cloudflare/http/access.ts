// Who may come in: the origin of a page, and the credential of a caller.

import { type Context, cors, type MiddlewareHandler, timingSafeEqual } from "../../libraries/hono.js";
import { MemoryError } from "../../error.js";
import { credentials } from "../client.js";
import type { Caller, Gateway } from "./gateway.js";
import { type Purpose, purposeOf, verifyCredential, verifyToken } from "./token.js";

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

/** `route` is given if the request is for one that takes a lasting credential. */
export async function identify(c: Context<Gateway>, route: Purpose | undefined): Promise<Caller> {
  const { secret } = c.var.settings;
  const credential =
    /^(?:Bearer|Token) +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? c.req.header("x-api-key");
  if (!credential) {
    throw new MemoryError("unauthorized", `Send a user's token or the secret, as "Authorization: Bearer <it>".`);
  }
  if (await timingSafeEqual(secret, credential)) return { admin: true };
  const purpose = purposeOf(credential);
  if (!purpose) return { user: await verifyToken(credential, secret) };
  const { user, id } = await verifyCredential(credential, secret, purpose);
  if (!(await credentials(c.env, user)).some((listed) => listed.id === id)) {
    throw new MemoryError("unauthorized", "The credential was revoked. Make a new one.");
  }
  if (route !== purpose)
    throw new MemoryError("forbidden", `This credential is for /${purpose} alone. Send a user's token.`);
  return { user };
}
