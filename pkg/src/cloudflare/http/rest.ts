// purrsist's own routes: one for each method of `Memory`, one for devices that sync, two for back ends, and their description.

import { Hono } from "hono";
import { fields } from "../../checks.js";
import description from "../../generated/openapi.json" with { type: "json" };
import { parseUser } from "../../user.js";
import { PREFIX, ROUTES } from "../../remote/routes.js";
import { callRelay, connectionTo, deleteUser } from "../client.js";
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
import { signToken, type TokenRequest } from "./token.js";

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

restRoutes.post("/signToken", async (c) => {
  requireAdmin(c);
  checkQuery(c);
  const request = fields(await readJson(c), "The body", ["user", "expiresIn"]) as unknown as TokenRequest;
  return c.json({ token: await signToken({ ...request, secret: c.var.settings.secret }) });
});

restRoutes.post("/deleteUser", async (c) => {
  requireAdmin(c);
  checkQuery(c);
  await deleteUser(c.env, parseUser(fields(await readJson(c), "The body", ["user"]).user));
  return c.json(null);
});

restRoutes.get("/openapi.json", (c) => {
  checkQuery(c);
  const { origin, pathname } = new URL(c.req.url);
  return c.json({ ...description, servers: [{ url: origin + pathname.slice(0, pathname.lastIndexOf(PREFIX)) }] });
});
