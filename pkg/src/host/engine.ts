// One wasm engine joined to one store. Runs commands one at a time, in the order of their calls.

import { AFTER_A_FAULT, isPlainError, MemoryError, toMemoryError } from "../error.js";
import { READS } from "../generated/commands.js";
import type { StoreBatch, StoreRange, Store } from "../store/store.js";
import { type Handle, trapped } from "./handle.js";
import { replacing } from "./instance.js";
import type { Peers, Written } from "./platform.js";

export interface Output {
  json: string;
  data: Uint8Array;
  /** The command committed something that other handles may care for. */
  changed: boolean;
  /** If it changed records: the JSON that names them. */
  records?: string | undefined;
}

type Request =
  { type: "get"; keys: Uint8Array[] } | { type: "scan"; range: StoreRange } | { type: "commit"; batch: StoreBatch };
type Step = Request | ({ type: "done" } & Output);

const NO_DATA = new Uint8Array();
/** Each trap makes all the thread's memories load again, so one that keeps trapping is ended. */
const MOST_TRAPS = 3;

export class Engine {
  readonly #handle: Handle;
  readonly #store: Store;
  readonly #peers: Peers | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  /** Set once no command can run: after too many traps, or closing. */
  #ended: MemoryError | undefined;
  #traps = 0;
  /** What a handle knows that the store does not: the result of `open`, and the commands that set it up. */
  #deletions: unknown;
  readonly #setUp = new Map<string, string>();

  /** The wasm must be loaded. `store` and `peers` become the engine's to close. */
  constructor(handle: Handle, store: Store, peers?: Peers) {
    this.#handle = handle;
    this.#store = store;
    this.#peers = peers;
  }

  run(op: string, args = "{}", data: Uint8Array = NO_DATA): Promise<Output> {
    const work = () => this.#drive(op, args, data);
    // A read need not wait for another tab's write.
    const result = this.#queue.then(() =>
      this.#peers && !READS.includes(op) ? this.#peers.exclusively(work) : work(),
    );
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

  /** Waits until no other tab listens to the relay. */
  inTurn<Result>(listen: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    return this.#peers ? this.#peers.inTurn(listen, signal) : listen();
  }

  /** Closes after the commands that were already asked for. */
  close(): Promise<void> {
    const closed = this.#queue.then(async () => {
      if (replacing) await replacing;
      if (!this.#ended) this.#handle.free();
      this.#ended = new MemoryError("closed", "This memory is closed. Call openMemory again.");
      this.#peers?.close();
      await this.#store.close?.();
    });
    this.#queue = closed.catch(() => {});
    return closed;
  }

  async #drive(op: string, args: string, data: Uint8Array): Promise<Output> {
    if (replacing) await replacing;
    if (this.#ended) throw this.#ended;
    const handle = this.#handle;
    let storeFailure: MemoryError | undefined;
    let wrote = false;
    try {
      if (handle.lost?.()) {
        handle.renew!(this.#deletions);
        for (const command of this.#setUp) handle.start(...command, NO_DATA, Date.now());
      }
      let step = handle.start(op, args, data, Date.now()) as Step;
      while (step.type !== "done") {
        wrote ||= step.type === "commit";
        const reply = await this.#perform(step).catch((thrown: unknown) => {
          storeFailure = toMemoryError(thrown, "storage_failed", "The store failed");
          return { failed: { code: storeFailure.code, message: storeFailure.message } };
        });
        if (replacing) await replacing;
        if (handle.lost?.()) break;
        step = handle.resume(reply) as Step;
      }
      if (step.type === "done") {
        if (op === "open") this.#deletions = JSON.parse(step.json);
        if (op === "useEmbedder" || op === "focus") this.#setUp.set(op, args);
        return step;
      }
    } catch (thrown) {
      if (isPlainError(thrown)) {
        throw new MemoryError(thrown.code, thrown.message, storeFailure && { cause: storeFailure.cause });
      }
      const error = trapped(thrown, op);
      if (++this.#traps === MOST_TRAPS) {
        this.#ended = new MemoryError("closed", `This memory kept failing. Open it again. ${error.message}`);
      }
      throw error;
    }
    if (wrote) throw new MemoryError("internal", `The engine failed in another memory's call. ${AFTER_A_FAULT}`);
    return this.#drive(op, args, data);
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
