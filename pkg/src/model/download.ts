// Fetches one file of a model, with progress, and gives up on a connection that has gone silent.

import { MemoryError, messageOf } from "../error.js";
import type { LoadOptions } from "./embedder.js";
import type { ModelFile } from "./minilm.js";

const STALL_MS = 30_000;
/** Progress may cross to another thread and repaint a page, so it is not sent for every packet. */
const PROGRESS_BYTES = 256 * 1024;

/** An address as it may appear in a message. Its query may hold a token. */
export function shown(url: URL): string {
  return url.origin + url.pathname;
}

export async function* download(url: URL, file: ModelFile, options: LoadOptions): AsyncGenerator<Uint8Array> {
  const { signal, stallMs = STALL_MS } = options;
  const request = new AbortController();
  const cancel = () => request.abort();
  let stalled = false;
  // Only time spent waiting for the network counts, not the time that the consumer takes.
  const watched = async <T>(step: Promise<T>): Promise<T> => {
    const timer = setTimeout(() => {
      stalled = true;
      cancel();
    }, stallMs);
    return step.finally(() => clearTimeout(timer));
  };

  signal?.addEventListener("abort", cancel);
  try {
    signal?.throwIfAborted();
    // The HTTP cache would keep a second copy of a good answer, and would repeat a bad one.
    const response = await watched(fetch(url, { signal: request.signal, cache: "no-store" }));
    const { ok, status, headers } = response;
    if (!ok || !response.body) throw Object.assign(new Error(`the server answered ${status}`), { status });
    const total = file.size || Number(headers.get("content-length"));
    const reader = response.body.getReader();
    const report = (loaded: number) =>
      options.onProgress?.({ stage: "download", file: file.name, loaded, total: Math.max(total, loaded) });
    let [loaded, reported] = [0, 0];
    report(0);
    for (let next; !(next = await watched(reader.read())).done;) {
      yield next.value;
      loaded += next.value.length;
      if (loaded === total || loaded - reported >= PROGRESS_BYTES) report((reported = loaded));
    }
  } catch (cause) {
    // Node's fetch says only "fetch failed", and keeps the reason in its own cause.
    const reason = stalled ? `nothing arrived for ${stallMs / 1000} s` : messageOf((cause as Error)?.cause ?? cause);
    throw new MemoryError(
      "model_unavailable",
      `Could not download ${shown(url)}: ${reason}. Check the connection and the address, or host the model ` +
        "yourself and pass `embedder: { url }`.",
      { cause },
    );
  } finally {
    signal?.removeEventListener("abort", cancel);
    cancel();
  }
}

/** The chunks of a stream. Safari cannot iterate over one. */
export async function* chunksOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  try {
    for (let next; !(next = await reader.read()).done;) yield next.value;
  } finally {
    reader.cancel().catch(() => {});
  }
}
