// Building a graph in a second thread: the part that is the same for every kind of thread.

import { buildGraph } from "../../wasm/engine.js";
import { MemoryError, messageOf, revive } from "../error.js";
import type { PlainError } from "../error.js";
import { unlessAborted } from "./waiting.js";

export type GraphOutcome = { graph: Uint8Array } | { error: PlainError };

/** Starts a thread on `input`, and returns the function that ends it. */
type Spawn = (input: Uint8Array, done: (outcome: GraphOutcome) => void, failed: (cause: unknown) => void) => () => void;

/** What the second thread does. */
export async function graphOutcome(loadEngine: () => Promise<unknown>, input: Uint8Array): Promise<GraphOutcome> {
  try {
    await loadEngine();
  } catch (thrown) {
    return { error: { code: "unsupported", message: messageOf(thrown) } };
  }
  try {
    return { graph: buildGraph(input) };
  } catch (thrown) {
    const { code, message } = revive(thrown, "internal", "Building the vector graph failed");
    return { error: { code, message } };
  }
}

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
