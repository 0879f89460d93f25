// One wasm engine joined to one store. Runs commands one at a time, in the order of their calls.

import { EngineHandle, onPanic } from "../../wasm/engine.js";
import { isPlainError, MemoryError, messageOf, revive, toMemoryError } from "../error.js";
import type { Batch, Range, Store } from "../store/store.js";
import type { Peers, Written } from "./platform.js";

export interface Output {
  json: string;
  data: Uint8Array;
  /** The command committed something that other handles may care for. */
  changed: boolean;
}

type Request = { type: "get"; keys: Uint8Array[] } | { type: "scan"; range: Range } | { type: "commit"; batch: Batch };
type Step = Request | ({ type: "done" } & Output);

export type Handle = Pick<EngineHandle, "start" | "resume" | "free">;

/** These need not wait for another tab's write. An op that is left out only takes a lock it could spare. */
const READS = new Set([
  "search",
  "context",
  "why",
  "nearest",
  "focus",
  "export",
  "queryTexts",
  "get",
  "around",
  "list",
  "blocks",
  "blockHistory",
  "conversations",
  "history",
  "entities",
  "graph",
  "failed",
  "stats",
  "exists",
]);
const NO_DATA = new Uint8Array();

let lastPanic: string | undefined;

export class Engine {
  readonly #handle: Handle;
  readonly #store: Store;
  readonly #peers: Peers | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  /** Set once no command can run: after a trap, or closing. */
  #ended: MemoryError | undefined;

  /** The wasm must be loaded. `store` and `peers` become the engine's to close. */
  constructor(handle: Handle, store: Store, peers?: Peers) {
    this.#handle = handle;
    this.#store = store;
    this.#peers = peers;
  }

  /** Checks the configuration. This comes before opening a store, so that a bad option creates no file. */
  static configure(config: object, offsetAt: (at: number) => number): EngineHandle {
    onPanic((message: string) => (lastPanic = message));
    try {
      return new EngineHandle(JSON.stringify(config), crypto.getRandomValues(new Uint8Array(16)), offsetAt);
    } catch (thrown) {
      throw revive(thrown, "internal", "The engine could not start");
    }
  }

  run(op: string, args = "{}", data: Uint8Array = NO_DATA): Promise<Output> {
    const work = () => this.#drive(op, args, data);
    const result = this.#queue.then(() => (this.#peers && !READS.has(op) ? this.#peers.exclusively(work) : work()));
    this.#queue = result.catch(() => {});
    return result;
  }

  /** `run`, for the host's own commands. */
  async ask<Result>(op: string, args: object = {}, data?: Uint8Array): Promise<Result> {
    return JSON.parse((await this.run(op, JSON.stringify(args), data)).json) as Result;
  }

  /** Tells other tabs that there is something new. */
  announce(written: Written): void {
    this.#peers?.announce(written);
  }

  /** Closes after the commands that were already asked for. */
  close(): Promise<void> {
    const closed = this.#queue.then(async () => {
      // A trap leaves the handle borrowed, so it cannot be freed.
      if (!this.#ended) this.#handle.free();
      this.#ended = new MemoryError("closed", "This memory is closed. Call openMemory again.");
      this.#peers?.close();
      await this.#store.close?.();
    });
    this.#queue = closed.catch(() => {});
    return closed;
  }

  async #drive(op: string, args: string, data: Uint8Array): Promise<Output> {
    if (this.#ended) throw this.#ended;
    let storeFailure: MemoryError | undefined;
    try {
      let step = this.#handle.start(op, args, data, Date.now()) as Step;
      while (step.type !== "done") {
        const reply = await this.#perform(step).catch((thrown: unknown) => {
          storeFailure = toMemoryError(thrown, "storage_failed", "The store failed");
          return { failed: { code: storeFailure.code, message: storeFailure.message } };
        });
        step = this.#handle.resume(reply) as Step;
      }
      return step;
    } catch (thrown) {
      if (isPlainError(thrown)) {
        throw new MemoryError(thrown.code, thrown.message, storeFailure && { cause: storeFailure.cause });
      }
      const reason = lastPanic ?? messageOf(thrown);
      lastPanic = undefined;
      const message = `The engine stopped in ${op} (${reason}). What was stored is safe: open the memory again.`;
      throw (this.#ended = new MemoryError("internal", message, { cause: thrown }));
    }
  }

  async #perform(request: Request): Promise<object> {
    switch (request.type) {
      case "get":
        return { values: await this.#store.get(request.keys) };
      case "scan":
        return { entries: await this.#store.scan(request.range) };
      case "commit":
        return { committed: await this.#store.commit(request.batch) };
    }
  }
}
