// What differs between the places where the engine runs.

import type { PoolJob } from "../jobs/pool.js";
import type { Embedder, ModelProgress, ModelSource } from "../model/embedder.js";
import type { Storage } from "../store/store.js";

export interface Platform {
  /** Instantiates the engine's wasm. */
  loadEngine(): Promise<unknown>;
  /** The storage in this folder, or with no folder the platform's default. */
  storage(path?: string): Storage;
  loadModel(
    source: ModelSource,
    options: { onProgress?(progress: ModelProgress): void; onDownload?(): void; signal?: AbortSignal },
  ): Promise<Embedder>;
  /** Builds a graph in another thread. Rejects with `unsupported` when no thread can be started. */
  buildGraph?(input: Uint8Array, signal: AbortSignal): Promise<Uint8Array>;
  /** Embeds a job in other threads, or declines it. */
  embedInPool?(source: ModelSource, job: PoolJob): Promise<Uint8Array[]> | undefined;
  /** Lets the event loop turn once. */
  nextTask(): Promise<void>;
  /** Joins the other handles on this user's default storage. `onWrite` tells of their writes. */
  peers?(user: string, onWrite: (written: Written) => void): Peers;
}

/** What a commit held: something that an app can read, or only vectors and their graphs. */
export type Written = "records" | "indexes";

/** Other handles on the same store. The methods only save work: the commit's guard keeps writes safe. */
export interface Peers {
  exclusively<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Lets one tab at a time listen to the relay, because a browser has few connections to a host. */
  inTurn<Result>(listen: () => Promise<Result>, signal: AbortSignal): Promise<Result>;
  announce(written: Written): void;
  close(): void;
}
