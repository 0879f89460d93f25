import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { MemoryStore, openMemory } from "purrsist";
import { folderStorage } from "../../pkg/dist/store/folder.js";
import { FAILURES, failsEachWrite, followsReference } from "../support/reference.js";
import { temporaryFolder } from "../support/setup.js";

const kinds = {
  "in memory": { storage: () => new MemoryStore(), store: () => new MemoryStore() },
  "in SQLite": {
    storage: () => ({ path: temporaryFolder() }),
    store: () => folderStorage(temporaryFolder()).open("ada"),
  },
};

for (const [name, kind] of Object.entries(kinds)) {
  describe(name, () => {
    for (const seed of process.env.PURRSIST_TEST_SEEDS?.split(",").map(Number) ?? [1]) {
      test(`two handles follow a plain list through random operations and reopening, with seed ${seed}`, async () => {
        const storage = kind.storage();
        const done = await followsReference((options) => openMemory({ ...options, storage }), seed, 250);
        assert.ok(done.reopen > 0 && done.forget > 0 && done.rewind > 0, JSON.stringify(done));
      });
    }

    for (const failure of Object.keys(FAILURES)) {
      test(`nothing is lost or half done when each write in turn fails ${failure}`, async (t) => {
        const store = await kind.store();
        t.after(() => store.close?.());
        const writes = await failsEachWrite(openMemory, store, failure);
        assert.ok(writes > 12, `only ${writes} writes`);
        t.diagnostic(`${writes} writes`);
      });
    }
  });
}
