/// <reference lib="esnext.disposable" preserve="true" />
// The `Memory` that apps hold. Each method names an op; a `Connection` carries it to wherever the engine is.

import { decodeResult, encodeArguments } from "./arguments.js";
import { fields, invalid, refuseExtra } from "./checks.js";
import { MemoryError, revive, toMemoryError } from "./error.js";
import type { Listener, Listeners, MemoryEvents } from "./events.js";
import type * as T from "./generated/types.js";
import type { ImportOptions, ImportReport, ImportSource } from "./import/types.js";
import { exportStream } from "./transfer.js";
import type { ContextWindow } from "./window.js";

/** A way to one user's engine: in this thread, in a worker, or further off. */
export interface Connection {
  /** Runs an op. Arguments and result are JSON text. */
  call(op: string, args: string): Promise<string>;
  /** Lets calls in flight finish, and ends background work. */
  close(options?: CloseOptions): Promise<void>;
}

export interface CloseOptions {
  /** Stops background work at once, and aborts a call of the LLM. */
  abort?: boolean | undefined;
}

export type Stats = T.Stats & {
  /** With IndexedDB: whether the browser has promised not to evict it. */
  persisted?: boolean;
};

/** Engines without `await using` lack the symbol; compilers that emulate it look for this one. */
const asyncDispose: typeof Symbol.asyncDispose = Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose");

/** The methods that return no promise, and so must throw where the others reject. */
const SYNCHRONOUS = new Set(["export", "on", "off"]);

/** One user's memory. Get one from `openMemory` or `connectMemory`. */
export class Memory {
  readonly #connection: Connection;
  readonly #listeners: Listeners;
  #closing: Promise<void> | undefined;

  // Every method refuses arguments beyond those that it declares.
  static {
    const methods = this.prototype as unknown as Record<string, (...args: unknown[]) => unknown>;
    for (const name of Object.getOwnPropertyNames(methods).filter((key) => key !== "constructor")) {
      const method = methods[name]!;
      methods[name] = function (this: Memory, ...args) {
        try {
          refuseExtra(name, args, method.length);
        } catch (error) {
          if (SYNCHRONOUS.has(name)) throw error;
          return Promise.reject(error);
        }
        return method.apply(this, args);
      };
    }
  }

  /** @internal */
  constructor(connection: Connection, listeners: Listeners) {
    this.#listeners = listeners;
    this.#connection = connection;
  }

  /** @internal An edit or an erasure that takes along only the facts that its messages state, as Mem0's do. */
  static async keepingFacts(memory: Memory, op: "update" | "delete" | "forget", args: object): Promise<void> {
    await memory.#call(op, { ...args, keepFacts: true }, { keepUndefined: op === "forget" });
  }

  /** Stores messages. Resolves when they are durable and keywords find them. */
  add(messages: string | T.AnyMessage | readonly T.AnyMessage[], options?: T.AddOptions): Promise<T.AddResult> {
    return this.#call("add", { messages, options });
  }

  /** Stores a book or an article, whole or a few sections at a time. It is searched only when `kinds` asks. */
  addDocument(
    document: string,
    sections: string | readonly T.Section[],
    options?: T.DocumentOptions,
  ): Promise<T.DocumentResult> {
    return this.#call("addDocument", { document, sections, options });
  }

  /** Says where the user is reading, so that the passages around there get their vectors first. */
  async focus(place: T.Place): Promise<void> {
    await this.#call("focus", { place });
  }

  /** Writes a fact directly, with no LLM. */
  remember(text: string, options?: T.RememberOptions): Promise<T.Item> {
    return this.#call("remember", { text, options });
  }

  /** Finds the messages and facts that best answer the query. */
  search(query: T.Query, options?: T.SearchOptions): Promise<T.SearchResult> {
    return this.#call("search", { query, options });
  }

  /** Like `search`, as dated text for a prompt that fits a budget of tokens. */
  context(query: T.Query, options?: T.ContextOptions): Promise<T.Context> {
    return this.#call("context", { query, options });
  }

  /** Says why a search with these options does or does not return the record. */
  why(query: T.Query, id: string, options?: T.SearchOptions): Promise<T.WhyResult> {
    return this.#call("why", { query, id, options });
  }

  /** Plain vector search: the ids of the records that are nearest in meaning, with no other ranking. */
  nearest(text: string, options?: T.NearestOptions): Promise<T.Neighbour[]> {
    return this.#call("nearest", { text, options });
  }

  /** One record with its original `content`, or `undefined` when there is none. */
  async get(id: string): Promise<T.Item | undefined> {
    return (await this.#call<T.Item | null>("get", { id })) ?? undefined;
  }

  /** A record with the messages before and after it in its conversation, in order. */
  around(id: string, options?: T.AroundOptions): Promise<T.Item[]> {
    return this.#call("around", { id, options });
  }

  /** A page of records. Pass its `cursor` to get the next. */
  list(options?: T.ListOptions): Promise<T.Page> {
    return this.#call("list", { options });
  }

  conversations(options?: T.ConversationsOptions): Promise<T.Conversation[]> {
    return this.#call("conversations", { options });
  }

  /** The people, places and things that facts name. */
  entities(options?: T.GraphOptions): Promise<T.Entity[]> {
    return this.#call("entities", { options });
  }

  /** The entities, and the dated relations between them. */
  graph(options?: T.GraphOptions): Promise<T.Graph> {
    return this.#call("graph", { options });
  }

  /** Changes a record. What was derived from it is derived again. */
  update(id: string, changes: T.RecordChanges): Promise<T.Item> {
    return this.#call("update", { id, changes });
  }

  /** Ends a fact. `revert` brings it back. */
  retire(id: string, options?: T.ActorOptions): Promise<T.Item> {
    return this.#call("retire", { id, options });
  }

  /** The blocks, each with who wrote each of its lines. */
  blocks(options?: T.BlocksOptions): Promise<T.Block[]> {
    return this.#call("blocks", { options });
  }

  /** Changes a block, or makes one. Text that does not fit fails with `block_full`, and nothing is cut. */
  editBlock(name: string, edit: T.BlockEdit, options?: T.ActorOptions): Promise<T.Block> {
    return this.#call("editBlock", { name, edit, options });
  }

  /** The lines that each change of a block added and removed, the oldest change first. */
  blockHistory(name: string, options?: T.BlockHistoryOptions): Promise<T.BlockChange[]> {
    return this.#call("blockHistory", { name, options });
  }

  /** The messages to send next, within a budget of tokens. It summarises the conversation's middle when it must. */
  window<Format extends T.WindowFormat = "openai">(
    conversation: string,
    options?: T.WindowOptions & { format?: Format },
  ): Promise<ContextWindow<Format>> {
    return this.#call("window", { conversation, options });
  }

  /** Merges duplicate facts, condenses summaries, updates the profile and makes room in full blocks. */
  consolidate(options?: T.ConsolidateOptions): Promise<T.Consolidated> {
    return this.#call("consolidate", { options });
  }

  /** Who changed the record, when, why and from which message, the oldest change first. */
  history(id: string): Promise<T.HistoryEntry[]> {
    return this.#call("history", { id });
  }

  /** Undoes one change, or all since a revision. It removes no message, and is itself a change. */
  revert(options: T.RevertOptions): Promise<T.Reverted> {
    return this.#call("revert", { options });
  }

  /** Erases this message and the rest of its conversation. */
  rewind(id: string): Promise<T.Erased> {
    return this.#call("rewind", { id });
  }

  /** Erases one record. */
  delete(id: string, options?: T.DeleteOptions): Promise<T.Erased> {
    return this.#call("delete", { id, options });
  }

  /** Erases all that matches. A filter with an empty or undefined part is an error. */
  forget(filter: T.Filter): Promise<T.Erased> {
    // A field that was dropped for being undefined would widen the filter.
    return this.#call("forget", { filter }, { keepUndefined: true });
  }

  /** Erases everything. */
  async clear(): Promise<void> {
    await this.#call("clear");
  }

  /** Resolves when vectors and indexes are up to date, or rejects with the reason why they cannot be. */
  async idle(): Promise<void> {
    await this.#call("idle");
  }

  /** Like `idle`, and queued LLM work is sent now and finished. */
  async flush(): Promise<void> {
    await this.#call("flush");
  }

  /** The LLM jobs that were given up. */
  failed(): Promise<T.FailedJob[]> {
    return this.#call("failed");
  }

  /** Queues the failed jobs again. */
  retry(): Promise<T.Retried> {
    return this.#call("retry");
  }

  /** Erases what the LLM derived and queues every message again, as for a better model. */
  rebuildFacts(): Promise<T.Erased> {
    return this.#call("rebuildFacts");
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

  /** Reads the whole store and says what is damaged. With `repair`, what is derived is made again. */
  doctor(options?: T.DoctorOptions): Promise<T.Diagnosis> {
    return this.#call("doctor", { options });
  }

  stats(): Promise<Stats> {
    return this.#call("stats");
  }

  /** Follows changes, progress or background failures. Returns the function that stops following. */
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
    return (this.#closing ??= this.#connection.close({ abort }).catch((thrown: unknown) => {
      throw toMemoryError(thrown, "storage_failed", "The store failed to close");
    }));
  }

  [asyncDispose](): Promise<void> {
    return this.close();
  }

  async #call<Result>(op: string, args: object | string = {}, encoding?: { keepUndefined: boolean }): Promise<Result> {
    if (this.#closing) throw new MemoryError("closed", "This memory is closed. Call openMemory again.");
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

/** As a listener, `close` is handed an event or a signal's name, which is no option. */
function parseAbort(options: unknown): boolean {
  if (Object.prototype.toString.call(options) !== "[object Object]") return false;
  const { abort = false } = fields(options, "options", ["abort"]);
  return typeof abort === "boolean" ? abort : invalid("abort must be true or false.");
}
