// One IndexedDB database for each user. The store itself is in crate/wasm.

import { IndexedDbStore } from "../../wasm/engine.js";
import { MemoryError, revive } from "../error.js";
import type { Storage, Store } from "./store.js";

const PREFIX = "purrsist:";

/** The engine's wasm must be loaded before a store is opened. */
export const indexedDbStorage: Storage = {
  async open(user) {
    requireIndexedDb();
    const store = new IndexedDbStore(PREFIX + user);
    const fail = (thrown: unknown) => Promise.reject(revive(thrown, "storage_failed", "IndexedDB failed"));
    return {
      get: (keys) => store.get(keys).catch(fail),
      scan: (range) => store.scan(range).catch(fail),
      commit: (batch) => store.commit(batch).catch(fail),
      close() {
        store.close();
        store.free();
      },
    } satisfies Store;
  },
  async existing(user) {
    return (await this.users()).includes(user) ? [await this.open(user)] : [];
  },
  async users() {
    requireIndexedDb();
    const databases = await indexedDB.databases();
    return databases.flatMap(({ name }) => (name?.startsWith(PREFIX) ? [name.slice(PREFIX.length)] : []));
  },
  persisted: async () => (await navigator.storage?.persisted?.().catch(() => false)) ?? false,
};

function requireIndexedDb(): void {
  if (typeof indexedDB === "undefined") {
    throw new MemoryError("unsupported", 'There is no IndexedDB here. Pass storage: "memory" or your own Store.');
  }
}
