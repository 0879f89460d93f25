// Building a graph in a second thread: the part that is the same for every kind of thread.

import { MemoryError, messageOf } from "../error.js";
import type { PlainError } from "../error.js";
import { unlessAborted } from "./waiting.js";

export type GraphOutcome = { graph: Uint8Array } | { error: PlainError };

/** Starts a thread on `input`, and returns the function that ends it. */
type Spawn = (input: Uint8Array, done: (outcome: GraphOutcome) => void, failed: (cause: unknown) => void) => () => void;

/** Builds take turns, so that many open memories do not start many threads. */
export function graphBuilder(spawn: Spawn): (input: Uint8Array, signal: AbortSignal) => Promise<Uint8Array> {
  let queue: Promise<unknown> = Promise.resolve();

  async function build(input: Uint8Array, signal: AbortSignal): Promise<Uint8Array> {
    signal.throwIfAborted();
    let end: (() => void) | undefined;
    const running = new Promise<GraphOutcome>((done, failed) => (end = spawn(input, done, failed))).catch(
      (cause: unknown) => {
        throw new MemoryError("unsupported", `No second thread could be started: ${messageOf(cause)}`, { cause });
      },
    );
    const outcome = await unlessAborted(running, signal).finally(() => end?.());
    if ("error" in outcome) throw new MemoryError(outcome.error.code, outcome.error.message);
    return outcome.graph;
  }

  return (input, signal) => {
    const graph = queue.then(() => build(input, signal));
    queue = graph.catch(() => {});
    return graph;
  };
}
