// One of Mem0's collections: the users whose names begin with its prefix, and the few memories that are open.

import type { Api } from "../../api.js";
import { MemoryError } from "../../error.js";
import type { Memory } from "../../memory.js";
import type { StorageOptions } from "../../options.js";
import type { Store } from "../../store/store.js";
import type { Config } from "./config.js";

/** The most memories that are open, and the most calls that run. So there is always one to close. */
const MOST_OPEN = 32;

interface Open {
  memory: Promise<Memory>;
  calls: number;
}

export class Collection {
  readonly #api: Api;
  readonly #config: Config;
  readonly #prefix: string;
  readonly #where: StorageOptions;
  readonly #store: Store | undefined;
  /** The one that was used longest ago comes first. */
  readonly #open = new Map<string, Open>();
  readonly #lastWrites = new Map<string, Promise<unknown>>();
  readonly #waiting = new Set<() => void>();
  #running = 0;

  constructor(api: Api, config: Config) {
    const { storage, collection } = config;
    const store = typeof storage === "object" && "commit" in storage ? storage : undefined;
    this.#api = api;
    this.#config = config;
    this.#prefix = `mem0:${collection.replaceAll("%", "%25").replaceAll(":", "%3A")}:`;
    this.#store = store;
    // The last memory to close would close the app's store, which has to outlive them.
    this.#where = {
      storage: store
        ? { get: (keys) => store.get(keys), scan: (range) => store.scan(range), commit: (batch) => store.commit(batch) }
        : storage,
    };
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

  async read<Result>(user: string, work: (memory: Memory) => Promise<Result>): Promise<Result> {
    if (this.#running < MOST_OPEN) this.#running++;
    else await new Promise<void>((resolve) => this.#waiting.add(resolve));
    try {
      // A reset, here or elsewhere, leaves open memories useless. The next to be opened starts afresh.
      return await this.#use(user, work).catch((error: unknown) => {
        if (isDeleted(error)) return this.#use(user, work);
        throw error;
      });
    } finally {
      const [next] = this.#waiting;
      if (next && this.#waiting.delete(next)) next();
      else this.#running--;
    }
  }

  /** One user's writes take turns, so that each reports only its own changes. */
  write<Result>(user: string, work: (memory: Memory) => Promise<Result>): Promise<Result> {
    return this.#inTurn(user, () => this.read(user, work));
  }

  async reset(): Promise<void> {
    for (const user of await this.users()) await this.#inTurn(user, () => this.#api.deleteUser(user, this.#where));
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((user) => this.#drop(user)));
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

  async #use<Result>(user: string, work: (memory: Memory) => Promise<Result>): Promise<Result> {
    const open = this.#open.get(user) ?? { memory: this.#openMemory(user), calls: 0 };
    this.#open.delete(user);
    this.#open.set(user, open);
    open.calls++;
    let memory: Memory | undefined;
    try {
      memory = await open.memory;
      return await work(memory);
    } catch (error) {
      if ((!memory || isDeleted(error)) && this.#open.get(user) === open) this.#open.delete(user);
      throw error;
    } finally {
      if (--open.calls === 0 && this.#open.get(user) !== open) await memory?.close();
    }
  }

  async #openMemory(user: string): Promise<Memory> {
    if (this.#open.size >= MOST_OPEN) {
      const [unused] = [...this.#open].find(([, { calls }]) => calls === 0) ?? [];
      if (unused !== undefined) await this.#drop(unused);
    }
    return this.#api.openMemory({ ...(await this.#config.options()), ...this.#where, user });
  }

  async #drop(user: string): Promise<void> {
    const open = this.#open.get(user);
    this.#open.delete(user);
    await (await open?.memory)?.close();
  }
}

const isDeleted = (error: unknown) => error instanceof MemoryError && error.code === "user_deleted";
