// The pool's workers are copies of the one that starts them. So only worker.ts may: any other script is the app's.

import type { Threads } from "../jobs/pool.js";

export const threads: Threads = {
  cores: () => navigator.hardwareConcurrency ?? 1,
  // Only Chromium tells.
  gigabytes: () => (navigator as { deviceMemory?: number }).deviceMemory ?? 4,
  spawn(died) {
    // This worker's own script, wherever a bundler put it: a script of their own would repeat the model's loader.
    const worker = new Worker(location.href, { type: ownType() });
    worker.addEventListener("error", (event) => {
      event.preventDefault();
      died();
    });
    return worker;
  },
};

/** A bundler may have made this worker a classic script. Only such a one gets as far as parsing the bad address. */
function ownType(): WorkerType {
  try {
    (self as unknown as { importScripts(url: string): void }).importScripts("http://[");
  } catch (thrown) {
    if ((thrown as Error).name === "SyntaxError") return "classic";
  }
  return "module";
}
