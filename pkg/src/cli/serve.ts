// purrsist serve: the Worker's handler in Node.

import { createHandler } from "../cloudflare/http/handler.js";
import { readSettings } from "../cloudflare/http/settings.js";
import { MAKE_SECRET, weaknessOf } from "../cloudflare/http/token.js";
import { MemoryError } from "../error.js";
import { openBindings } from "../server/bindings.js";
import { command } from "./command.js";
import { interruption } from "./interrupt.js";
import { listen, portOf } from "./listen.js";
import { locate, MEMORY } from "./open.js";
import { refuseWords } from "./parse.js";
import { print } from "./terminal.js";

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
    const [port, host] = [portOf(values.port ?? "8787"), values.host ?? "127.0.0.1"];
    const secret = process.env.PURRSIST_SECRET?.trim();
    const weakness = secret ? weaknessOf(secret) : "is not set";
    if (weakness) {
      throw new MemoryError("not_configured", `PURRSIST_SECRET ${weakness}. Make one with \`${MAKE_SECRET}\`.`);
    }
    readSettings(process.env);

    interruption();
    const { path } = locate(values).storage;
    const [bindings, handler] = [await openBindings(path, process.env), createHandler()];
    return listen({
      host,
      port,
      fetch: (request) => handler.fetch(request, bindings.env),
      async onListening(url) {
        await print(`${values.json ? JSON.stringify({ url, storage: path }) : url}\n`);
        note(`Serving the memories in ${path}. Ctrl-C stops it.`);
      },
      onStopping: bindings.wake,
    }).finally(bindings.close);
  },
});
