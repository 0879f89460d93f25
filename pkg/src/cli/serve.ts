// purrsist serve: the Worker's handler in Node.

import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";

import { createAdaptorServer } from "@hono/node-server";

import { createHandler } from "../cloudflare/http/handler.js";
import { readSettings } from "../cloudflare/http/settings.js";
import { MAKE_SECRET, weaknessOf } from "../cloudflare/http/token.js";
import { MemoryError, messageOf } from "../error.js";
import { openBindings } from "../server/bindings.js";
import { command, UsageError } from "./command.js";
import { interruption } from "./interrupt.js";
import { locate, MEMORY } from "./open.js";
import { refuseWords } from "./parse.js";
import { print } from "./terminal.js";

/** How long requests in flight may take once the server is told to stop. */
const GRACE_MS = 3000;

export default command({
  usage: "[--port N] [--storage DIR] [options]",
  about:
    "Serves the HTTP API, Mem0's API, MCP and the sync relay, as the Worker does and with the same variables. " +
    "It needs $PURRSIST_SECRET.",
  examples: ["--port 8787 --storage /var/lib/purrsist"],
  options: {
    port: { value: "N", variable: "PURRSIST_PORT", help: "0 takes any that is free. Default: 8787" },
    host: { value: "ADDRESS", variable: "PURRSIST_HOST", help: "Where to listen. Default: 127.0.0.1" },
    storage: MEMORY.storage,
  },
  async run({ positionals, values, note }) {
    refuseWords(positionals);
    const { port = "8787", host = "127.0.0.1" } = values;
    if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new UsageError("--port must be a number from 0 to 65535.");
    const secret = process.env.PURRSIST_SECRET?.trim();
    const weakness = secret ? weaknessOf(secret) : "is not set";
    if (weakness) {
      throw new MemoryError("not_configured", `PURRSIST_SECRET ${weakness}. Make one with \`${MAKE_SECRET}\`.`);
    }
    readSettings(process.env);

    const [stop, { path }] = [interruption(), locate(values).storage];
    const [bindings, handler] = [await openBindings(path, process.env), createHandler()];
    const fetch = (request: Request) => handler.fetch(request, bindings.env);
    const server = createAdaptorServer({ fetch, overrideGlobalObjects: false }) as Server;
    try {
      await once(server.listen(Number(port), host), "listening").catch((cause: unknown) => {
        throw new MemoryError(
          "not_configured",
          `Cannot listen (${messageOf(cause)}). Choose another --port or --host.`,
        );
      });
      const url = `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
      await print(`${values.json ? JSON.stringify({ url, storage: path }) : url}\n`);
      note(`Serving the memories in ${path}. Ctrl-C stops it.`);
      if (!stop.aborted) await once(stop, "abort");
      const closed = once(server.close(), "close");
      await bindings.wake();
      setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await closed;
    } finally {
      await bindings.close();
    }
    return undefined;
  },
});
