// One instance of a model for each source, shared by every memory in this realm. A failure is not remembered.

import { MemoryError } from "../error.js";
import type { Embedder, LoadOptions } from "./embedder.js";

/** A load, finished or not, and the callers that wait for it. */
class Load {
  readonly result: Promise<Embedder>;
  readonly #waiters = new Set<LoadOptions>();
  readonly #abort = new AbortController();
  readonly #forget: () => void;
  #state: "reading" | "downloading" | "loaded" = "reading";

  constructor(
    start: (options: LoadOptions) => Promise<Embedder>,
    { stallMs, cachedOnly }: LoadOptions,
    forget: () => void,
  ) {
    this.#forget = forget;
    this.result = start({
      stallMs,
      cachedOnly,
      signal: this.#abort.signal,
      onProgress: (progress) => this.#waiters.forEach((waiter) => quietly(() => waiter.onProgress?.(progress))),
      onDownload: () => {
        if (this.#state === "downloading") return;
        this.#state = "downloading";
        [...this.#waiters].forEach((waiter) => quietly(waiter.onDownload));
      },
    });
    this.result.then(() => (this.#state = "loaded"), forget);
  }

  wait(options: LoadOptions): Promise<Embedder> {
    // A copy, because two callers may pass the same object.
    const waiter = { ...options };
    return new Promise((resolve, reject) => {
      const leave = () => {
        this.#waiters.delete(waiter);
        waiter.signal?.removeEventListener("abort", giveUp);
      };
      const giveUp = () => {
        leave();
        reject(cancelled(waiter.signal));
        if (this.#waiters.size > 0 || this.#state === "loaded") return;
        this.#forget();
        this.#abort.abort();
      };
      this.#waiters.add(waiter);
      waiter.signal?.addEventListener("abort", giveUp);
      this.result.finally(leave).then(resolve, reject);
      if (this.#state === "downloading") quietly(waiter.onDownload);
    });
  }
}

const loads = new Map<string, Load>();

/** Joins the load called `key`, or begins it with `start`. */
export async function sharedInstance(
  key: string,
  options: LoadOptions,
  start: (options: LoadOptions) => Promise<Embedder>,
): Promise<Embedder> {
  if (options.signal?.aborted) throw cancelled(options.signal);
  const load: Load = loads.get(key) ?? new Load(start, options, () => loads.get(key) === load && loads.delete(key));
  loads.set(key, load);
  return load.wait(options);
}

function cancelled(signal: AbortSignal | undefined): MemoryError {
  return new MemoryError("closed", "Loading the model was cancelled.", { cause: signal?.reason });
}

/** One caller's faulty listener must not fail the load for the others. */
function quietly(listener: (() => void) | undefined): void {
  try {
    listener?.();
  } catch {
    // A listener only observes.
  }
}
