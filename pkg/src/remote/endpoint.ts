// Where a Worker is and who calls it, for `connectMemory` and for `sync`.

import { fields, invalid, refuseUndefined } from "../checks.js";
import { parseUser } from "../user.js";
import type { AccessToken } from "./request.js";
import { PREFIX } from "./routes.js";

export interface ConnectOptions {
  /** The Worker's address, with its `basePath` if it has one. */
  url: string | URL;
  /** A user's token, or on a back end the secret. A function is asked at first, and when its token is refused. */
  token: AccessToken;
  /** The secret needs it. With a token, a call fails unless the token is this user's. */
  user?: string;
  fetch?: typeof fetch | undefined;
}

export interface Endpoint {
  /** The URL of one of its routes. */
  address(this: void, route: string): string;
  token: AccessToken;
  send: typeof fetch | undefined;
}

export function parseEndpoint(options: unknown, name: string): Endpoint {
  const given = fields(options, name, ["url", "token", "user", "fetch"]) as Partial<ConnectOptions>;
  refuseUndefined(given, "user", "user", "to act for the token's user");
  const { url, token, user, fetch: send } = given;
  const base = parseUrl(url);
  if (typeof token !== "string" && typeof token !== "function") invalid("token must be a string or a function.");
  if (send !== undefined && typeof send !== "function") invalid("fetch must be a function.");
  const query = user === undefined ? "" : `?user=${encodeURIComponent(parseUser(user))}`;
  return { address: (route) => `${base}${PREFIX}/${route}${query}`, token, send };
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
