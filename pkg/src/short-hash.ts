// A hash for ids and stamps.

import { toHex } from "./libraries/bytes.js";

/** The first 128 bits of the SHA-256, in hex. */
export async function shortHash(data: string | Uint8Array<ArrayBuffer>): Promise<string> {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 16));
}
