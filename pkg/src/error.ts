// The one error type that the package throws.

import type { ErrorCode } from "./generated/types.js";

/** Every failure of purrsist. Switch on `code`; `message` names the cause and the cure. */
export class MemoryError extends Error {
  override readonly name = "MemoryError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** What a caller needs to know when the engine or its worker ends in the middle of a call. */
export const AFTER_A_FAULT = "Earlier writes are safe, and this call may or may not have taken effect.";

/** The text of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  const message = (thrown as { message?: unknown } | null | undefined)?.message;
  if (typeof message === "string" && message) return message;
  try {
    return String(thrown);
  } catch {
    return "an error that has no text";
  }
}

/** Passes a `MemoryError` through, and wraps anything else as `code`, after the words in `context`. */
export function toMemoryError(thrown: unknown, code: ErrorCode, context: string): MemoryError {
  if (thrown instanceof MemoryError) return thrown;
  return new MemoryError(code, `${context}: ${messageOf(thrown)}`, { cause: thrown });
}

/** A `MemoryError` as plain data: how wasm throws one, and how one crosses between threads. */
export interface PlainError {
  code: ErrorCode;
  message: string;
}

export function isPlainError(thrown: unknown): thrown is PlainError {
  return typeof (thrown as Partial<PlainError> | null)?.code === "string" && !(thrown instanceof Error);
}

/** Like `toMemoryError`, for what our own wasm or worker threw. */
export function revive(thrown: unknown, code: ErrorCode, context: string): MemoryError {
  return isPlainError(thrown) ? new MemoryError(thrown.code, thrown.message) : toMemoryError(thrown, code, context);
}
