// The site of `purrsist ui`: a page with the inspector, the package's own scripts, and one memory's routes.
//
// Any local user or web page can send it a request. So the memory needs a token that only the terminal was shown. The
// page keeps that in its own tab's storage, and not in a cookie, which a browser would also send to other local ports.

import { fileURLToPath } from "node:url";
import { failureOf } from "../cloudflare/http/failure.js";
import { RUN_JSON } from "../command.js";
import { MemoryError } from "../error.js";
import { Hono, timingSafeEqual } from "../libraries/hono.js";
import { serveStatic } from "../libraries/node-server.js";
import type { Memory } from "../memory.js";
import { PREFIX, ROUTES } from "../remote/routes.js";

const PAGE = `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>purrsist</title>
<link rel="icon" href="data:,">
<script type="module" src="/dist/ui/page.js"></script>
<main><h1>purrsist</h1><purrsist-inspector></purrsist-inspector></main>`;

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; img-src data:; frame-ancestors 'none'",
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

export function inspectorSite(memory: Memory, token: string): (request: Request) => Response | Promise<Response> {
  const app = new Hono();
  app.use(async (c, next) => {
    const { hostname, origin } = new URL(c.req.url);
    // Another host is a site that has pointed its own name at this computer.
    if (!["127.0.0.1", "localhost"].includes(hostname) || (c.req.header("origin") ?? origin) !== origin) {
      throw new MemoryError("forbidden", "Only the inspector's own page may call.");
    }
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    await next();
  });
  app.get("/", (c) => c.html(PAGE));
  const files = serveStatic({ root: fileURLToPath(new URL("../..", import.meta.url)) });
  app.get("/dist/*", files).get("/wasm/*", files);
  for (const op of Object.keys(ROUTES)) {
    app.post(`${PREFIX}/${op}`, async (c) => {
      if (!(await timingSafeEqual(`Bearer ${token}`, c.req.header("authorization") ?? ""))) {
        throw new MemoryError("unauthorized", "Open the whole address that `purrsist ui` printed.");
      }
      return c.body(await memory[RUN_JSON](op, await c.req.text()), 200, { "content-type": "application/json" });
    });
  }
  app.onError((thrown) => {
    const { status, code, message } = failureOf(thrown);
    return Response.json({ error: { code, message } }, { status });
  });
  return app.fetch;
}
