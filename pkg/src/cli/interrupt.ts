// Ctrl-C and SIGTERM. They end the process at once, until a command asks to hear of them.

import { constants } from "node:os";

import { MemoryError } from "../error.js";

/** One Ctrl-C can arrive twice: from the terminal, and passed on by npx. */
const ECHO_MS = 1000;

let firstAt = 0;
let stopping: AbortController | undefined;
let exitCode: number | undefined;

/** Aborts at the first signal, so that the command can tidy up. A second ends the process. */
export function interruption(): AbortSignal {
  if (stopping) return stopping.signal;
  const controller = (stopping = new AbortController());
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.on(name, () => {
      if (exitCode && performance.now() - firstAt > ECHO_MS) process.exit(exitCode);
      if (exitCode) return;
      [exitCode, firstAt] = [128 + constants.signals[name], performance.now()];
      controller.abort(new MemoryError("cancelled", "Cancelled."));
    });
  }
  return controller.signal;
}

/** The shell's code for the signal that came, if one did. */
export const interruptedWith = () => exitCode;

/** Settles like `work`, or rejects with `cancelled` at the first signal. */
export function unlessInterrupted<Result>(work: Promise<Result>): Promise<Result> {
  const signal = interruption();
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener("abort", () => reject(signal.reason));
    work.then(resolve, reject);
  });
}
