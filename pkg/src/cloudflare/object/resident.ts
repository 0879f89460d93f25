// One user's engine while it is in the isolate's memory, and how much of that it takes.

/// <reference lib="es2024.arraybuffer" />

import { heapBytes, initSync } from "../../../wasm/engine.js";
import engineModule from "../../../wasm/engine_bg.wasm";
import type { PlainError } from "../../error.js";
import { lendApp } from "../../host/app.js";
import { LocalConnection } from "../../host/connection.js";
import { Engine } from "../../host/engine.js";
import { type Handle, newHandle } from "../../host/handle.js";
import { zoneOffsets } from "../../host/time-zone.js";
import type { BackgroundParts } from "../../jobs/background.js";
import type { Env } from "../env.js";
import { loadModel } from "./model.js";
import { pause } from "./pause.js";
import type { ObjectSettings } from "./settings.js";
import type { State } from "./state.js";
import { ObjectStore } from "./store.js";

/**
 * An object is the only handle on its store. It has no thread on which to build HNSW. A reply is held several times
 * over on its way out, as rows, as JSON in the engine and as text in two heaps.
 */
const IN_AN_OBJECT = { alone: true, vectorIndex: "scan", cacheBytes: 1_000_000, replyBytes: 4 << 20 };

const LARGE_VALUE = 4096;

const nothing = async () => {};
const zones = new Map<string | undefined, ReturnType<typeof zoneOffsets>>();

interface Reply {
  values?: (Uint8Array | undefined)[];
  entries?: [Uint8Array, Uint8Array][];
}

/** Frees what the engine has copied. V8 would let tens of megabytes of such buffers lie before it collects any. */
function release({ values = [], entries = [] }: Reply): void {
  for (const value of [...values, ...entries.map((entry) => entry[1])]) {
    if (value && value.length > LARGE_VALUE) (value.buffer as ArrayBuffer).transfer(0);
  }
}

export const loadEngine = (): void => void initSync({ module: engineModule });

export class Resident {
  readonly connection: LocalConnection;
  parts!: BackgroundParts;
  /** What the engine has allocated and not freed. */
  bytes = 0;
  /** An index keeps the room of what was erased, so `bytes` is more than a new engine would take. */
  erased = false;
  #handle: Required<Handle> | undefined;

  /** `onWrite` is called in the same turn as the commit, so what it stores is durable together with it. */
  constructor(storage: State["storage"], env: Env, { settings, parts }: ObjectSettings, onWrite: () => void) {
    loadEngine();
    const { timeZone, embedder, llm } = settings;
    if (!zones.has(timeZone)) zones.set(timeZone, zoneOffsets(timeZone));
    const config = { embedder: embedder !== false, llm, ...IN_AN_OBJECT };
    this.#handle = this.#weigh(() => newHandle(config, zones.get(timeZone)!));
    const handle: Handle = {
      start: (...args) => this.#step((open) => open.start(...args)),
      resume: (reply: Reply) => {
        const step = this.#step((open) => open.resume(reply));
        release(reply);
        return step;
      },
      free: () => this.free(),
    };
    this.connection = new LocalConnection({
      engine: new Engine(handle, new ObjectStore(storage)),
      settings,
      app: lendApp(parts),
      platform: { loadModel: (source) => loadModel(env.ASSETS, source), nextTask: () => pause(0) },
      storage: {},
      schedule: (background) => {
        this.parts = background;
        return {
          wake: onWrite,
          idle: nothing,
          flush: nothing,
          finish: async () => "finished",
          finished: nothing,
          stopped: nothing,
        };
      },
    });
  }

  /** A trap in any memory of the isolate frees them all. */
  get freed(): boolean {
    return this.#handle?.lost() ?? true;
  }

  /** Does no I/O, so any object may call it. Later commands fail with `closed`. */
  free(): void {
    this.#handle?.free();
    this.#handle = undefined;
    this.bytes = 0;
  }

  #step(step: (handle: Handle) => unknown): unknown {
    // As plain data, which is how the engine itself refuses.
    if (this.freed)
      throw { code: "closed", message: "The memory made way for another. Try again." } satisfies PlainError;
    return this.#weigh(() => step(this.#handle!));
  }

  #weigh<Result>(work: () => Result): Result {
    const before = heapBytes();
    try {
      return work();
    } finally {
      this.bytes += heapBytes() - before;
    }
  }
}
