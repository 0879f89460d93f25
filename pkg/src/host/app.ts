// The app's own store, embedder, LLM and listeners, as the engine's host calls them.
//
// Every method takes and returns plain data, so these stay on the page, with the API key, while the
// engine runs in a worker.

import { MemoryError, toMemoryError } from "../error.js";
import type { Listeners, Notice } from "../events.js";
import type { LlmCall, LlmReply } from "../generated/types.js";
import { callLlm } from "../jobs/llm-call.js";
import { packVectors } from "../jobs/vectors.js";
import type { EmbedKind } from "../model/embedder.js";
import type { AppParts } from "../options.js";
import type { StoreBatch, StoreEntry, StoreRange, Store } from "../store/store.js";
import { type RelayCall, relayCaller } from "../sync/relay-call.js";

export interface App {
  get(keys: Uint8Array[]): Promise<(Uint8Array | undefined)[]>;
  scan(range: StoreRange): Promise<StoreEntry[]>;
  commit(batch: StoreBatch): Promise<boolean>;
  /** The texts' vectors, checked and packed. */
  embed(batch: { texts: string[]; kind: EmbedKind }): Promise<Uint8Array>;
  callLlm(call: LlmCall): Promise<LlmReply>;
  /** Aborts the LLM call in flight, for good. */
  abortLlm(): Promise<void>;
  callRelay(call: RelayCall): Promise<string>;
  /** Aborts the requests to the relay that are in flight. */
  abortRelay(): Promise<void>;
  tell(notice: Notice): Promise<void>;
}

export function lendApp({ store, embedder, llm, relay }: AppParts, listeners?: Listeners): App {
  const closing = new AbortController();
  const caller = relay && relayCaller(relay);
  const withStore = async <Result>(use: (store: Store) => Promise<Result> | Result) => {
    try {
      return await use(store!);
    } catch (thrown) {
      const full = (thrown as Error | undefined)?.name === "QuotaExceededError";
      throw toMemoryError(thrown, full ? "storage_full" : "storage_failed", "The app's store failed");
    }
  };
  return {
    get: (keys) =>
      withStore(async (own) => {
        const values = await own.get(keys);
        if (values?.length !== keys.length) throw misbehaved("get must return one value for each key");
        return values;
      }),
    scan: (range) => withStore((own) => own.scan(range)),
    commit: (batch) =>
      withStore(async (own) => {
        const committed = await own.commit(batch);
        if (typeof committed !== "boolean") throw misbehaved("commit must return true or false");
        return committed;
      }),
    async embed({ texts, kind }) {
      // Hosted models refuse an empty list.
      if (texts.length === 0) return new Uint8Array();
      try {
        return packVectors(await embedder!.embed(texts, { kind }), texts.length, embedder!.dimensions);
      } catch (thrown) {
        throw toMemoryError(thrown, "embedder_failed", "The app's embedder failed");
      }
    },
    callLlm: (call) => callLlm(call, llm!, closing.signal),
    abortLlm: async () => closing.abort(),
    callRelay: (call) => caller!.call(call),
    abortRelay: async () => caller?.abort(),
    tell: async (notice) => listeners?.tell(notice),
  };
}

function misbehaved(rule: string): MemoryError {
  return new MemoryError("storage_failed", `The app's store does not follow the Store interface: ${rule}.`);
}
