// A `Memory` whose engine is in a Cloudflare Worker. It loads no WebAssembly and no model.

import { invalid } from "../checks.js";
import { changeBy, Listeners } from "../events.js";
import { Memory } from "../memory.js";
import { type ConnectOptions, parseEndpoint } from "./endpoint.js";
import { poster } from "./request.js";
import { ROUTES } from "./routes.js";

/** One user's memory in a Worker. It sends nothing until a method is called. */
export async function connectMemory(options: ConnectOptions): Promise<Memory> {
  const { address, token, send = fetch } = parseEndpoint(options, "options");
  const listeners = new Listeners();
  const closing = new AbortController();
  const post = poster(token);
  // Requests overtake each other. So that calls take effect in their order, as they do locally, each waits for
  // the writes before it, and a write for the reads too.
  let writes: Promise<unknown> | undefined, calls: typeof writes;

  function call(op: string, args: string): Promise<string> {
    const [effect] = ROUTES[op] ?? invalid(`${op} needs openMemory.`);
    const result = Promise.resolve(effect === "write" ? calls : writes).then(async () => {
      const json = await post(address(op), args, send, closing.signal);
      if (effect === "write") listeners.tell(changeBy(op));
      return json;
    });
    if (effect !== "wait") calls = Promise.allSettled([calls, result]).then(() => {});
    if (effect === "write") writes = calls;
    return result;
  }

  async function close(): Promise<void> {
    await calls;
    closing.abort();
  }

  return new Memory({ call, close }, listeners);
}
