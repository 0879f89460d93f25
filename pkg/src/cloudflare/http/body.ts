// The size of a request's body, and what becomes of one that is refused.

import type { MiddlewareHandler } from "../../libraries/hono.js";
import { MemoryError } from "../../error.js";
import { PREFIX } from "../../remote/routes.js";
import type { Gateway } from "./gateway.js";

/** How much of a refused body is waited for. */
const DISCARD_BYTES = 128 * 2 ** 20;
const DISCARD_MS = 5000;

/** An import's cursor holds up to 256 KiB of lines, escaped twice, and a line has more fields than its `add` had. */
const IMPORT_ROOM = 1.25 * 2 ** 20;

/** A line of an export is JSON inside JSON, which can double it. What one request stored, one must restore. */
const limitOf = (path: string, bytes: number) => (path.endsWith(`${PREFIX}/import`) ? 2 * bytes + IMPORT_ROOM : bytes);

const declaredSize = ({ headers }: Request) =>
  headers.has("transfer-encoding") ? NaN : Number(headers.get("content-length") ?? NaN);

/** Hono's `bodyLimit` keeps its lock on a body that it refuses, which could then not be discarded. */
export const limitBody: MiddlewareHandler<Gateway> = async (c, next) => {
  const maxBodyBytes = limitOf(c.req.path, c.var.settings.maxBodyBytes);
  const request = c.req.raw;
  let size = declaredSize(request);
  if (request.body && Number.isNaN(size)) {
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    size = 0;
    for await (const chunk of request.body.values({ preventCancel: true })) {
      if ((size += chunk.length) > maxBodyBytes) break;
      chunks.push(chunk);
    }
    const { url, method, headers, signal } = request;
    if (size <= maxBodyBytes) c.req.raw = new Request(url, { method, headers, signal, body: new Blob(chunks) });
  }
  if (size > maxBodyBytes) {
    const cure = "Send less at a time, or raise PURRSIST_MAX_BODY_BYTES.";
    throw new MemoryError("limit_exceeded", `The body is over the limit of ${maxBodyBytes} bytes. ${cure}`);
  }
  return next();
};

/** To answer a caller who is still sending resets the connection, and they see that instead of the answer. */
export async function discardBody(request: Request): Promise<void> {
  if (!request.body || request.body.locked || declaredSize(request) > DISCARD_BYTES) return;
  const reader = request.body.getReader();
  const timer = setTimeout(() => void reader.cancel().catch(() => {}), DISCARD_MS);
  try {
    for (let size = 0; size <= DISCARD_BYTES;) size += (await reader.read()).value?.length ?? Infinity;
  } catch {
    // The caller has gone, or the time is up.
  }
  clearTimeout(timer);
}
