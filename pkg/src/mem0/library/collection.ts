// One of Mem0's collections: the users whose names begin with its prefix, and the few memories that are open.

import type { Api } from "../../api.js";
import { MemoryError } from "../../error.js";
import { keepOpen, type OpenMemories } from "../../keep-open.js";
import type { Memory } from "../../memory.js";
import type { StorageOptions } from "../../options.js";
import type { Store } from "../../store/store.js";
import type { Config } from "./config.js";

const MOST_OPEN = 32;

export class Collection {
  readonly #api: Api;
  readonly #prefix: string;
  readonly #where: StorageOptions;
  readonly #store: Store | undefined;
  readonly #memories: OpenMemories;
  readonly #lastWrites = new Map<string, Promise<unknown>>();

  constructor(api: Api, config: Config) {
    const { storage, collection } = config;
    const store = typeof storage === "object" && "commit" in storage ? storage : undefined;
    this.#api = api;
    this.#prefix = `mem0:${collection.replaceAll("%", "%25").replaceAll(":", "%3A")}:`;
    this.#store = store;
    // The last memory to close would close the app's store, which has to outlive them.
    this.#where = {
      storage: store
        ? { get: (keys) => store.get(keys), scan: (range) => store.scan(range), commit: (batch) => store.commit(batch) }
        : storage,
    };
    const open = async (user: string) => api.openMemory({ ...(await config.options()), ...this.#where, user });
    this.#memories = keepOpen(open, { max: MOST_OPEN });
  }

  /** purrsist's name for Mem0's user. What an agent or a run holds alone is under the bare prefix. */
  user(userId = ""): string {
    return this.#prefix + userId;
  }

  /** Undefined for a user of another collection, or of none. */
  userId(user: string): string | undefined {
    return user.startsWith(this.#prefix) ? user.slice(this.#prefix.length) : undefined;
  }

  async users(): Promise<string[]> {
    return (await this.#api.listUsers(this.#where)).filter((user) => user.startsWith(this.#prefix));
  }

  /** A call that a reset cuts short, here or elsewhere, starts afresh. */
  read<Result>(user: string, work: (memory: Memory) => Promise<Result>): Promise<Result> {
    return this.#memories.use(user, work).catch((error: unknown) => {
      if (error instanceof MemoryError && error.code === "user_deleted") return this.#memories.use(user, work);
      throw error;
    });
  }

  /** One user's writes take turns, so that each reports only its own changes. */
  write<Result>(user: string, work: (memory: Memory) => Promise<Result>): Promise<Result> {
    return this.#inTurn(user, () => this.read(user, work));
  }

  async reset(): Promise<void> {
    for (const user of await this.users()) await this.#inTurn(user, () => this.#api.deleteUser(user, this.#where));
  }

  async close(): Promise<void> {
    await this.#memories.close();
    await this.#store?.close?.();
  }

  #inTurn<Result>(user: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#lastWrites.get(user) ?? Promise.resolve()).then(work);
    const ended: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#lastWrites.get(user) === ended && this.#lastWrites.delete(user));
    this.#lastWrites.set(user, ended);
    return result;
  }
}
