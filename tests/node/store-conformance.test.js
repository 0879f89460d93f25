import { describe, test } from "node:test";
import { folderStorage } from "../../pkg/dist/store/folder.js";
import { MemoryStore } from "../../pkg/dist/store/memory.js";
import { sharedStorage } from "../../pkg/dist/store/shared.js";
import { temporaryFolder } from "../support/setup.js";
import { runStoreCase, storeCases } from "../support/store-suite.js";

const fresh = {
  "the memory store"() {
    const store = new MemoryStore();
    return () => store;
  },
  "the SQLite store"() {
    const storage = folderStorage(temporaryFolder());
    return () => storage.open("ada");
  },
  async "one user's part of an app's store"() {
    const storage = sharedStorage(new MemoryStore());
    const key = Uint8Array.of(97);
    for (const neighbour of ["ad", "adam"]) {
      const store = await storage.open(neighbour);
      await store.commit({ guard: { key }, writes: [{ type: "put", key, value: key }], erases: false });
    }
    return () => storage.open("ada");
  },
};

for (const [kind, create] of Object.entries(fresh)) {
  describe(kind, () => {
    for (const name of Object.keys(storeCases)) test(name, async () => runStoreCase(name, await create()));
  });
}
