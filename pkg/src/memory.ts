/// <reference lib="esnext.disposable" preserve="true" />
// The `Memory` that apps hold. Each method names a command, and a `Connection` carries it to wherever the engine is.
// The methods that do nothing more are made from the engine's table of commands. The others are here.

import { decodeResult, encodeArguments } from "./arguments.js";
import { fields, invalid, refuseExtra } from "./checks.js";
import { RUN_COMMAND, RUN_JSON, type RunCommand } from "./command.js";
import { MemoryError, revive, toMemoryError } from "./error.js";
import type { Listener, Listeners, MemoryEvents, SyncStatus } from "./events.js";
import { METHODS } from "./generated/commands.js";
import type * as T from "./generated/types.js";
import type { ImportOptions, ImportReport, ImportSource } from "./import/types.js";
import { exportStream } from "./transfer.js";
import type { ContextWindow } from "./window.js";

/** A way to one user's engine: in this thread, in a worker, or further off. */
export interface Connection {
  /** Runs an op. Arguments and result are JSON text. */
  call(op: string, args: string): Promise<string>;
  /** Lets calls in flight finish, and ends background work. It may be called again. */
  close(options?: CloseOptions): Promise<void>;
}

export interface CloseOptions {
  /** Stops background work at once, and aborts a call of the LLM. */
  abort?: boolean | undefined;
}

export type Stats = T.Stats & {
  /** With IndexedDB: whether the browser has promised not to evict it. */
  persisted?: boolean;
  /** With the `sync` option. */
  sync?: SyncStatus;
  /** On a server that limits a memory's size: how near that limit it is, from 0 to 1. At 1, nothing can be added. */
  fullness?: number;
};

/** Engines without `await using` lack the symbol; compilers that emulate it look for this one. */
const asyncDispose: typeof Symbol.asyncDispose = Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose");

/** The methods that return no promise, and so must throw where the others reject. */
const SYNCHRONOUS = new Set(["export", "on", "off"]);

// oxlint-disable-next-line no-unsafe-declaration-merging -- The static block makes what the interface declares.
export interface Memory extends T.Methods {}

/** One user's memory. Get one from `openMemory` or `connectMemory`. */
// oxlint-disable-next-line no-unsafe-declaration-merging
export class Memory {
  readonly #connection: Connection;
  readonly #listeners: Listeners;
  #closed = false;
  /** @internal */
  readonly [RUN_COMMAND]: RunCommand = (op, args) => this.#call(op, args);
  /** @internal */
  readonly [RUN_JSON]: Connection["call"] = (op, args) => this.#connection.call(op, args);

  static {
    const methods = this.prototype as unknown as Record<string, Method>;
    for (const name of Object.getOwnPropertyNames(methods).filter((key) => key !== "constructor")) {
      methods[name] = refusingExtra(name, methods[name]!.length, methods[name]!);
    }
    for (const [op, , ...names] of METHODS) {
      methods[op] = refusingExtra(op, names.length, async function (...args) {
        return (await this.#call(op, Object.fromEntries(names.map((name, n) => [name, args[n]])))) ?? undefined;
      });
    }
  }

  /** @internal */
  constructor(connection: Connection, listeners: Listeners) {
    this.#listeners = listeners;
    this.#connection = connection;
  }

  /** The messages to send next, within a budget of tokens. It summarises the conversation's middle when it must. */
  window<Format extends T.WindowFormat = "openai">(
    conversation: string,
    options?: T.WindowOptions & { format?: Format },
  ): Promise<ContextWindow<Format>> {
    return this.#call("window", { conversation, options });
  }

  /** Erases all that matches. A filter with an empty or undefined part is an error. */
  forget(filter: T.Filter, options?: T.EraseOptions): Promise<T.Erased> {
    // A field that was dropped for being undefined would widen the filter.
    return this.#call("forget", { filter, ...(options !== undefined && { options }) }, { keepUndefined: true });
  }

  /** Lets the LLM read messages that were imported with no `infer`, and estimates the cost. */
  extractFacts(options?: T.ExtractOptions): Promise<T.Extraction> {
    // As for `forget`: a wider filter would send more.
    return this.#call("extractFacts", options === undefined ? {} : { options }, { keepUndefined: true });
  }

  /** Resolves when vectors and indexes are up to date, or rejects with the reason why they cannot be. */
  async idle(): Promise<void> {
    await this.#call("idle");
  }

  /** Like `idle`, and queued LLM work is sent now and finished. */
  async flush(): Promise<void> {
    await this.#call("flush");
  }

  /** Resolves when this device and the relay agree. It also runs by itself. */
  async sync(): Promise<void> {
    await this.#call("sync");
  }

  /** Everything but the vectors, as JSON Lines that `import` restores. Or Markdown, for people to read. */
  export(options?: T.ExportOptions): ReadableStream<Uint8Array> {
    return exportStream((cursor) => this.#call("export", { options, cursor }));
  }

  /** Adds what a file of chats, facts or highlights holds and this memory does not. What was erased stays erased. */
  async import(source: ImportSource, options?: ImportOptions): Promise<ImportReport> {
    try {
      const { importFrom } = await import("./import/importer.js");
      return await importFrom(source, options, (op, args) => this.#call(op, args), this.#listeners);
    } catch (thrown) {
      throw revive(thrown, "unsupported", "The importer could not be loaded");
    }
  }

  stats(): Promise<Stats> {
    return this.#call("stats");
  }

  /** Follows changes, progress, syncing or background failures. Returns the function that stops following. */
  on<Type extends keyof MemoryEvents>(type: Type, listener: Listener<Type>): () => void {
    this.#listeners.add(type, listener);
    return () => this.off(type, listener);
  }

  off<Type extends keyof MemoryEvents>(type: Type, listener: Listener<Type>): void {
    this.#listeners.remove(type, listener);
  }

  /** Waits for calls in flight, and briefly for the background work that is due. The rest goes on at the next open. */
  async close(options?: CloseOptions): Promise<void> {
    const abort = parseAbort(options);
    this.#closed = true;
    await this.#connection.close({ abort }).catch((thrown: unknown) => {
      throw toMemoryError(thrown, "storage_failed", "The store failed to close");
    });
  }

  [asyncDispose](): Promise<void> {
    return this.close();
  }

  async #call<Result>(op: string, args: object | string = {}, encoding?: { keepUndefined: boolean }): Promise<Result> {
    if (this.#closed) throw new MemoryError("closed", "This memory is closed. Call openMemory again.");
    let json: string;
    try {
      json = typeof args === "string" ? args : encodeArguments({ ...args }, encoding);
    } catch (thrown) {
      throw toMemoryError(thrown, "invalid_argument", `The arguments of ${op} could not be read`);
    }
    try {
      return decodeResult(await this.#connection.call(op, json)) as Result;
    } catch (thrown) {
      throw toMemoryError(thrown, "internal", `${op} failed unexpectedly. Please report this`);
    }
  }
}

type Method = (this: Memory, ...args: unknown[]) => unknown;

/** No method ignores an argument. */
function refusingExtra(name: string, taken: number, method: Method): Method {
  return function (...args) {
    try {
      refuseExtra(name, args, taken);
    } catch (error) {
      if (SYNCHRONOUS.has(name)) throw error;
      return Promise.reject(error);
    }
    return method.apply(this, args);
  };
}

/** As a listener, `close` is handed an event or a signal's name, which is no option. */
export function parseAbort(options: unknown): boolean {
  if (Object.prototype.toString.call(options) !== "[object Object]") return false;
  const { abort = false } = fields(options, "options", ["abort"]);
  return typeof abort === "boolean" ? abort : invalid("abort must be true or false.");
}
