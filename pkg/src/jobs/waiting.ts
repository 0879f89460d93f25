// Timers for background work, and waiting that can be given up.

import { MemoryError } from "../error.js";

/** Nearly 25 days. `setTimeout` fires at once when given more. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A timer that does not keep a Node process alive. Returns the function that cancels it. */
export function later(ms: number, run: () => void): () => void {
  const timer = setTimeout(run, Math.min(ms, LONGEST_TIMER_MS));
  timer.unref?.();
  return () => clearTimeout(timer);
}

/** Like `later`, again and again. */
export function every(ms: number, run: () => void): () => void {
  const timer = setInterval(run, ms);
  timer.unref?.();
  return () => clearInterval(timer);
}

/** Keeps a Node process alive while a caller waits for work that otherwise would not. */
export async function keepingAlive<Result>(work: Promise<Result> | Result): Promise<Result> {
  const timer = setInterval(() => {}, LONGEST_TIMER_MS);
  return Promise.resolve(work).finally(() => clearInterval(timer));
}

export const closedError = () =>
  new MemoryError("closed", "The memory was closed before its background work had finished. Open it again.");

/** Settles like `work`, or rejects with `closed` once `signal` aborts, whether or not `work` heeds it. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(closedError());
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
