export { createAdaptorServer } from "@hono/node-server";
export { serveStatic } from "@hono/node-server/serve-static";
