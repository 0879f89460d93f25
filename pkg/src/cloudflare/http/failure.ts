// How a failure becomes an HTTP status.

import { MemoryError } from "../../error.js";
import type { ErrorCode } from "../../generated/types.js";

/** A failure whose status does not follow from its code alone, or that comes with headers. */
export class HttpError extends MemoryError {
  readonly status: number;
  readonly headers: Record<string, string>;

  constructor(status: number, code: ErrorCode, message: string, headers: Record<string, string> = {}) {
    super(code, message);
    this.status = status;
    this.headers = headers;
  }
}

const STATUSES: Partial<Record<ErrorCode, number>> = {
  invalid_argument: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  id_conflict: 409,
  block_full: 409,
  user_deleted: 410,
  limit_exceeded: 413,
  rate_limited: 429,
  llm_capped: 429,
  unsupported: 501,
  embedder_failed: 502,
  llm_failed: 502,
  llm_unauthorized: 502,
  closed: 503,
  not_configured: 503,
  storage_busy: 503,
  model_unavailable: 503,
  storage_full: 507,
};

/** The words of an unexpected error could hold anything, so they go to the log and not to the caller. */
export function failureOf(thrown: unknown): HttpError {
  if (thrown instanceof HttpError) return thrown;
  if (thrown instanceof MemoryError) return new HttpError(STATUSES[thrown.code] ?? 500, thrown.code, thrown.message);
  console.error("A request to purrsist failed:", thrown);
  return new HttpError(500, "internal", "The request failed unexpectedly. The Worker's log has the cause.");
}

/** A 429 that says when to come back. */
export function tooMany(code: ErrorCode, cause: string, retryAfterMs: number, headers = {}): HttpError {
  const seconds = Math.max(1, Math.ceil(retryAfterMs / 1000));
  return new HttpError(429, code, `${cause} Try again in ${seconds} s.`, { "retry-after": `${seconds}`, ...headers });
}
