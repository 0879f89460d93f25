// One IndexedDB database for each user. The store itself is in crate/wasm.

import { IndexedDbStore } from "../../wasm/engine.js";
import { MemoryError, revive } from "../error.js";
import { generation, inInstance } from "../host/instance.js";
import type { Storage, Store } from "./store.js";

const PREFIX = "purrsist:";

/** The engine's wasm must be loaded before a store is opened. */
export const indexedDbStorage: Storage = {
  async open(user) {
    requireIndexedDb();
    let store: IndexedDbStore | undefined;
    let born: number | undefined;
    const use = <Result>(request: (store: IndexedDbStore) => Promise<Result>) =>
      inInstance(() => {
        if (born !== generation) [store, born] = [new IndexedDbStore(PREFIX + user), generation];
        return request(store!);
      }).catch((thrown: unknown) => Promise.reject(revive(thrown, "storage_failed", "IndexedDB failed")));
    return {
      get: (keys) => use((open) => open.get(keys)),
      scan: (range) => use((open) => open.scan(range)),
      commit: (batch) => use((open) => open.commit(batch)),
      close() {
        // The connection of a lost instance closes when it is collected, or is in somebody's way.
        if (born !== generation) return;
        store!.close();
        store!.free();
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
