// A hash of plain values, for ids and stamps.

import { toHex } from "../bytes.js";

export async function hash(...values: unknown[]): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(values)));
  return toHex(new Uint8Array(digest, 0, 16));
}
