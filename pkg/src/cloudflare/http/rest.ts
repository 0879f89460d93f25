// purrsist's own routes: one for each method of `Memory`, one for devices that sync, some for back ends, and their description.

import { Hono } from "../../libraries/hono.js";
import { fields, invalid, isText } from "../../checks.js";
import description from "../../generated/openapi.json" with { type: "json" };
import { parseUser } from "../../user.js";
import { PREFIX, ROUTES } from "../../remote/routes.js";
import { callRelay, connectionTo, credentials, deleteUser } from "../client.js";
import type { Env } from "../env.js";
import {
  actFor,
  checkBatch,
  checkQuery,
  type Gateway,
  namedUser,
  parseJson,
  readJson,
  readText,
  requireAdmin,
} from "./gateway.js";
import { PURPOSES, signCredential, signToken, type TokenRequest } from "./token.js";

const MAX_NAME = 200;

export const restRoutes = new Hono<Gateway>().basePath(PREFIX);

for (const [op, [, ...names]] of Object.entries(ROUTES)) {
  restRoutes.post(`/${op}`, async (c) => {
    const user = await actFor(c, namedUser(c));
    const text = (await readText(c)) || "{}";
    for (const [name, value] of Object.entries(fields(parseJson(text), "The body", names))) checkBatch(name, value);
    // The text goes on as it came: writing it out again would turn 1e999 into null, and round long integers.
    return c.body(await connectionTo(c.env, user).call(op, text), 200, { "content-type": "application/json" });
  });
}

restRoutes.post("/sync", async (c) => {
  const [user, text] = [await actFor(c, namedUser(c)), await readText(c)];
  parseJson(text);
  const { maxBodyBytes: bodyBytes, maxSyncBytes: storedBytes } = c.var.settings;
  const reply = await callRelay(c.env, user, text, { bodyBytes, storedBytes });
  return c.body(reply, 200, { "content-type": "application/json" });
});

/** A route for the secret alone, whose body has these fields. */
function forBackEnds(
  route: string,
  names: string[],
  answer: (body: Record<string, unknown>, env: Env, secret: string) => Promise<object | null>,
): void {
  restRoutes.post(`/${route}`, async (c) => {
    requireAdmin(c);
    checkQuery(c);
    return c.json(await answer(fields(await readJson(c), "The body", names), c.env, c.var.settings.secret));
  });
}

forBackEnds("signToken", ["user", "expiresIn"], async (request, _, secret) => ({
  token: await signToken({ ...(request as unknown as TokenRequest), secret }),
}));

forBackEnds("deleteUser", ["user"], ({ user }, env) => deleteUser(env, parseUser(user)).then(() => null));

forBackEnds("createCredential", ["user", "name", "for"], async ({ user, name, for: wanted = "mcp" }, env, secret) => {
  if (!isText(name) || name.length > MAX_NAME) invalid(`name must say what it is for, in 1 to ${MAX_NAME} characters.`);
  const purpose = PURPOSES.find((known) => known === wanted) ?? invalid('for must be "mcp" or "sync".');
  const add = { id: crypto.randomUUID(), name, for: purpose, createdAt: new Date().toISOString() };
  await credentials(env, parseUser(user), { add });
  return { ...add, token: await signCredential(secret, parseUser(user), add.id, purpose) };
});

forBackEnds("listCredentials", ["user"], ({ user }, env) => credentials(env, parseUser(user)));

forBackEnds("revokeCredential", ["user", "id"], async ({ user, id }, env) => {
  await credentials(env, parseUser(user), { remove: isText(id) ? id : invalid("id must be a credential's id.") });
  return null;
});

restRoutes.get("/openapi.json", (c) => {
  checkQuery(c);
  const { origin, pathname } = new URL(c.req.url);
  return c.json({ ...description, servers: [{ url: origin + pathname.slice(0, pathname.lastIndexOf(PREFIX)) }] });
});
