// Mem0's hosted API, for its own `MemoryClient`.

import { Hono } from "../../libraries/hono.js";
import { unsupported } from "../../mem0/fields.js";
import type { Face, Gateway } from "../http/gateway.js";
import { PROJECT, readCall } from "./call.js";
import { entityRoutes } from "./entities.js";
import { memoryRoutes } from "./memories.js";

const routes = new Hono<Gateway>()
  .get("/v1/ping/", async (c) => {
    await readCall(c);
    return c.json({ status: "ok", org_id: PROJECT, project_id: PROJECT, user_email: null });
  })
  .route("/", memoryRoutes)
  .route("/", entityRoutes);

// The closing slash is required. Older clients escape nothing, and a name that a "?" cuts short loses it.
for (const path of ["/v1/*", "/v2/*", "/v3/*", "/api/v1/*"]) {
  routes.all(path, () =>
    unsupported(
      "this call of Mem0's",
      'It serves memories, their history, batches and users, at paths that end in "/".',
    ),
  );
}

export const mem0: Face = {
  routes,
  paths: /^(\/api)?\/v[123]\//,
  errorBody: ({ code, message }) => ({ detail: message, code }),
};
