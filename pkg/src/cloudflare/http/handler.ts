// The Worker's front door. Every request passes the same checks, in this order, before any route sees it.

import { type Context, Hono } from "../../libraries/hono.js";
import { invalid } from "../../checks.js";
import { MemoryError } from "../../error.js";
import { PREFIX } from "../../remote/routes.js";
import type { Env } from "../env.js";
import { mcp } from "../mcp/face.js";
import { mem0 } from "../mem0/face.js";
import { checkOrigin, identify } from "./access.js";
import { discardBody, limitBody } from "./body.js";
import { failureOf } from "./failure.js";
import type { Face, Gateway } from "./gateway.js";
import { relayRoutes } from "./relay/route.js";
import { restRoutes } from "./rest.js";
import { type HttpEnv, readSettings } from "./settings.js";

export interface HandlerOptions {
  /** The path under which your own Worker serves it, such as "/memory". */
  basePath?: string | undefined;
}

export interface Handler {
  fetch(request: Request, env: Env & HttpEnv, ctx?: unknown): Response | Promise<Response>;
}

/** The protocols of other people's clients. */
const FACES: Face[] = [mem0, mcp];

/** All of purrsist's HTTP routes. Export it, or call its `fetch(request, env, ctx)`. */
export function createHandler(options: HandlerOptions = {}): Handler {
  const { basePath = "", ...others } = options;
  if (Object.keys(others).length > 0 || !/^(\/[\w.~-]+)*$/.test(basePath)) {
    invalid('createHandler takes { basePath }, a path such as "/memory" with no slash at its end.');
  }
  const app = new Hono<Gateway>().basePath(basePath || "/");

  app.use((c, next) => {
    c.set("settings", readSettings(c.env));
    return next();
  });
  app.use(checkOrigin);
  app.use(async (c, next) => {
    const path = c.req.path.slice(basePath.length);
    c.set("caller", await identify(c, mcp.paths.test(path) ? "mcp" : path === `${PREFIX}/sync` ? "sync" : undefined));
    await next();
    c.header("cache-control", "no-store");
    c.header("x-content-type-options", "nosniff");
  });
  app.use(limitBody);

  app.route("/", restRoutes).route("/", relayRoutes);
  for (const { routes } of FACES) app.route("/", routes);

  const fail = async (thrown: unknown, c: Context<Gateway>) => {
    await discardBody(c.req.raw);
    const failure = failureOf(thrown);
    const { status, code, message } = failure;
    const face = FACES.find(({ paths }) => paths.test(c.req.path.slice(basePath.length)));
    const headers = { ...failure.headers, ...(status === 401 && { "www-authenticate": "Bearer" }) };
    return Response.json(face?.errorBody(failure) ?? { error: { code, message } }, { status, headers });
  };
  app.onError(fail);
  app.notFound((c) => {
    const message = `No route takes a ${c.req.method} at this path. ${basePath}/purrsist/v1/openapi.json lists them.`;
    return fail(new MemoryError("not_found", message), c);
  });
  return app;
}
