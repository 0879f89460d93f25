// The one wasm instance that all engines of a thread share, and replacing it after a trap.
//
// A trap runs no destructor and leaves the stack pointer where it was, so nothing in that instance can be trusted.

import { __wbg_reset_state } from "../../wasm/engine.js";
import { later } from "../jobs/waiting.js";

const PATIENCE_MS = 2000;

/** How often the instance was replaced. What an earlier one made is lost. */
export let generation = 0;
/** While this is set, nothing new may enter the instance. */
export let replacing: Promise<void> | undefined;

/** The instance's asynchronous work in flight, and how to give each up. */
const requests = new Map<Promise<unknown>, (reason: unknown) => void>();

/** Work in flight gets a moment to end, because its callbacks would throw in the next instance. */
export function replaceInstance(): void {
  if (requests.size === 0) return replaceNow();
  const timeout = new Promise<void>((resolve) => later(PATIENCE_MS, resolve));
  replacing ??= Promise.race([Promise.allSettled(requests.keys()), timeout]).then(replaceNow);
}

function replaceNow(): void {
  replacing = undefined;
  generation++;
  for (const giveUp of requests.values()) giveUp("the engine was restarted");
  requests.clear();
  __wbg_reset_state();
}

/** Calls an asynchronous export. It settles even if the instance is replaced meanwhile. */
export async function inInstance<Result>(begin: () => Promise<Result>): Promise<Result> {
  if (replacing) await replacing;
  return new Promise((resolve, reject) => {
    const request: Promise<unknown> = begin()
      .then(resolve, reject)
      .finally(() => requests.delete(request));
    requests.set(request, reject);
  });
}
