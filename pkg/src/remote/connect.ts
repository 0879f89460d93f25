// A `Memory` whose engine is in a Cloudflare Worker. It loads no WebAssembly and no model.

import { fields, invalid, refuseUndefined } from "../checks.js";
import { changeBy, Listeners } from "../events.js";
import { Memory } from "../memory.js";
import { parseUser } from "../options.js";
import { poster, type AccessToken } from "./request.js";
import { PREFIX, ROUTES } from "./routes.js";

export interface ConnectOptions {
  /** The Worker's address, with its `basePath` if it has one. */
  url: string | URL;
  /** A user's token, or on a back end the secret. A function is asked at first, and when its token is refused. */
  token: AccessToken;
  /** The secret needs it. With a token, a call fails unless the token is this user's. */
  user?: string;
  fetch?: typeof fetch | undefined;
}

/** One user's memory in a Worker. It sends nothing until a method is called. */
export async function connectMemory(options: ConnectOptions): Promise<Memory> {
  const given = fields(options, "options", ["url", "token", "user", "fetch"]) as Partial<ConnectOptions>;
  refuseUndefined(given, "user", "user", "to act for the token's user");
  const { url, token, user, fetch: send = fetch } = given;
  const base = parseUrl(url);
  if (typeof token !== "string" && typeof token !== "function") invalid("token must be a string or a function.");
  if (typeof send !== "function") invalid("fetch must be a function.");
  const query = user === undefined ? "" : `?user=${encodeURIComponent(parseUser(user))}`;

  const listeners = new Listeners();
  const closing = new AbortController();
  const post = poster(token, send, closing.signal);
  // Requests overtake each other. So that calls take effect in their order, as they do locally, each waits for
  // the writes before it, and a write for the reads too.
  let writes: Promise<unknown> | undefined, calls: typeof writes;

  function call(op: string, args: string): Promise<string> {
    const [effect] = ROUTES[op]!;
    const result = Promise.resolve(effect === "write" ? calls : writes).then(async () => {
      const json = await post(`${base}${PREFIX}/${op}${query}`, args);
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

function parseUrl(url: string | URL | undefined): string {
  try {
    const { href } = new URL(url!, globalThis.location?.href);
    if ((typeof url === "string" || url instanceof URL) && /^https?:\/\/[^/@]+\/[^?#]*$/.test(href)) {
      return href.replace(/\/+$/, "");
    }
  } catch {
    // Refused below.
  }
  return invalid('url must be like "https://memory.example.com", with no query or password.');
}
