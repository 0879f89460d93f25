// The methods of the `Memory` in `mem0ai/oss`, for any host.

import type { Api } from "../../api.js";
import { invalid } from "../../checks.js";
import { MemoryError, messageOf, toMemoryError } from "../../error.js";
import type { Item } from "../../generated/types.js";
import type { Memory } from "../../memory.js";
import { parseId } from "../ids.js";
import { notFound, UserMemories } from "../user-memories.js";
import { addInferred, addVerbatim } from "./adding.js";
import { Collection } from "./collection.js";
import { type Config, parseConfig } from "./config.js";
import { deleteMemory } from "./deleting.js";
import { type Owner, toEvent, toItem, toRows } from "./items.js";
import {
  addRequest,
  deleteAllRequest,
  listRequest,
  noOptions,
  type Reading,
  searchRequest,
  updateRequest,
} from "./options.js";
import type * as T from "./types.js";

export class Library {
  readonly #config: Config;
  readonly #collection: Collection;
  readonly #calls = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  /** @internal */
  protected constructor(api: Api, config: T.MemoryConfig | undefined) {
    this.#config = parseConfig(config);
    this.#collection = new Collection(api, this.#config);
  }

  static fromConfig<Made>(this: new (config: T.MemoryConfig) => Made, config: Record<string, unknown>): Made {
    return new this(config);
  }

  /** @internal Runs `work` on the memory of one of Mem0's users, or with none, on that of agents and runs. */
  static write<Result>(library: Library, userId: string | undefined, work: (memory: Memory) => Promise<Result>) {
    return library.#call(() => library.#collection.write(library.#collection.user(userId), work));
  }

  /** With an LLM, resolves to the facts that the messages added and ended. Without one, to the messages. */
  add(messages: string | readonly T.Message[], options: T.AddMemoryOptions): Promise<T.SearchResult> {
    return this.#call(async () => {
      const request = addRequest(messages, options);
      const user = this.#collection.user(request.user as string | undefined);
      const add = this.#config.hasLlm && request.options.infer !== false ? addInferred : addVerbatim;
      const { added, ended } = await this.#collection.write(user, (memory) => add(memory, request));
      const events = (items: Item[], event: "ADD" | "DELETE") => items.map((item) => toEvent(user, item, event));
      return { results: [...events(added, "ADD"), ...events(ended, "DELETE")] };
    });
  }

  search(query: string, options: T.SearchMemoryOptions): Promise<T.SearchResult> {
    return this.#call(() => {
      const { threshold, explain, ...reading } = searchRequest(query, options);
      const find = async (memory: Memory) => {
        // Or a memory that was just opened would search by keywords alone.
        await memory.idle();
        const { results } = await memory.search(query, { ...reading.options, explain });
        return results.filter(({ score }) => score >= threshold);
      };
      return this.#gather(reading, find, (a, b) => b.score! - a.score!);
    });
  }

  /** The oldest first. */
  getAll(options: T.GetAllMemoryOptions): Promise<T.SearchResult> {
    return this.#call(() => {
      const reading = listRequest(options);
      const find = async (memory: Memory) => (await memory.list(reading.options)).items;
      return this.#gather(reading, find, (a, b) => Date.parse(a.createdAt!) - Date.parse(b.createdAt!));
    });
  }

  get(memoryId: string): Promise<T.MemoryItem | null> {
    return this.#call(async () => {
      noOptions("get", arguments[1]);
      const found = await this.#byId("read", memoryId, async (memory, item, owner) =>
        item.ending ? undefined : toItem(owner, item, await memory.history(item.id)),
      );
      return found ?? null;
    });
  }

  update(memoryId: string, options: string | T.UpdateMemoryOptions): Promise<{ message: string }> {
    return this.#call(async () => {
      const { text, metadata } = updateRequest(options);
      const updated = await this.#byId("write", memoryId, async (memory, item) => {
        if (item.ending) return false;
        await memory.update(item.id, { text, metadata: { ...item.metadata, ...metadata } });
        return true;
      });
      return updated ? { message: "Memory updated successfully!" } : notFound(memoryId);
    });
  }

  delete(memoryId: string): Promise<{ message: string }> {
    return this.#call(async () => {
      noOptions("delete", arguments[1]);
      const deleted = await this.#byId("write", memoryId, async (memory, item) => {
        await deleteMemory(memory, item);
        return true;
      });
      return deleted ? { message: "Memory deleted successfully!" } : notFound(memoryId);
    });
  }

  deleteAll(options: T.DeleteAllMemoryOptions): Promise<{ message: string }> {
    return this.#call(async () => {
      const { user: userId, filter } = deleteAllRequest(options);
      for (const user of await this.#users(userId)) {
        await this.#collection.write(user, async (memory) => {
          await new UserMemories(memory, user).deleteAll(filter);
          if (filter) await restoreRepeats(memory);
        });
      }
      return { message: "Memories deleted successfully!" };
    });
  }

  /** The newest change first. */
  history(memoryId: string): Promise<T.HistoryRow[]> {
    return this.#call(async () => {
      noOptions("history", arguments[1]);
      if (!this.#config.showsHistory) return [];
      const rows = await this.#byId("read", memoryId, async (memory, item, { user }) =>
        toRows(user, item, await memory.history(item.id)),
      );
      return rows ?? [];
    });
  }

  /** Erases this collection, and nothing else in the storage. */
  reset(): Promise<void> {
    const earlier = [...this.#calls];
    return this.#call(async () => {
      if (arguments[0] !== undefined)
        invalid("reset erases every user, and takes no options. For one, call deleteAll.");
      await Promise.allSettled(earlier);
      await this.#collection.reset();
    });
  }

  /** Waits for calls in flight, and lets go of the storage. A script ends without it too. */
  close(): Promise<void> {
    return (this.#closing ??= Promise.allSettled(this.#calls).then(() => this.#collection.close()));
  }

  async #call<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#closing) throw new MemoryError("closed", "This Memory is closed. Make a new one.");
    const call = work();
    this.#calls.add(call);
    try {
      return await call;
    } catch (thrown) {
      throw toMemoryError(thrown, "internal", "purrsist failed unexpectedly. Please report this");
    } finally {
      this.#calls.delete(call);
    }
  }

  /** A call that names only an agent or a run is about every user. */
  async #users(userId: string | undefined): Promise<string[]> {
    return userId === undefined ? this.#collection.users() : [this.#collection.user(userId)];
  }

  async #gather(
    { userId, options: { limit } }: Reading,
    find: (memory: Memory) => Promise<Item[]>,
    order: (a: T.MemoryItem, b: T.MemoryItem) => number,
  ): Promise<T.SearchResult> {
    let results: T.MemoryItem[] = [];
    for (const user of limit > 0 ? await this.#users(userId) : []) {
      const owner = { user, userId: this.#collection.userId(user)! };
      const found = await this.#collection.read(user, async (memory) =>
        Promise.all((await find(memory)).map(async (item) => toItem(owner, item, await historyOf(memory, item)))),
      );
      results = results.length > 0 ? [...results, ...found].toSorted(order).slice(0, limit) : found;
    }
    return { results };
  }

  /** Undefined unless the id names a record of this collection. */
  async #byId<Result>(
    access: "read" | "write",
    memoryId: unknown,
    work: (memory: Memory, item: Item, owner: Owner) => Promise<Result>,
  ): Promise<Result | undefined> {
    const { user = "", id = "" } = parseId(memoryId) ?? {};
    const userId = this.#collection.userId(user);
    if (userId === undefined) return undefined;
    return this.#collection[access](user, async (memory) => {
      const item = await memory.get(id);
      return item && work(memory, item, { user, userId });
    });
  }
}

/** A record may be erased between a read and this. */
function historyOf(memory: Memory, { id }: Item) {
  return memory.history(id).catch((error: MemoryError) => (error.code === "not_found" ? [] : Promise.reject(error)));
}

/** What another run said too is compared with the other facts anew. The erasure stands even if this fails. */
async function restoreRepeats(memory: Memory): Promise<void> {
  await memory.flush().catch((thrown: unknown) => {
    console.warn(
      `purrsist: the memories are deleted. What another run said too waits for the LLM. ${messageOf(thrown)}`,
    );
  });
}
