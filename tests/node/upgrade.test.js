// A store of format 1 is upgraded when it opens, whatever stops that on the way.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openMemory } from "purrsist";
import { contents, OPTIONS } from "../formats/contents.js";
import { STORES } from "../formats/kept.js";
import { listed, open, refused } from "../support/memory.js";
import { EVERYTHING } from "../support/quota.js";

const options = { ...OPTIONS, consolidate: false };
const OLD = STORES.filter(({ version }) => version === "1");
const tableOf = (key) => String.fromCodePoint(key[OPTIONS.user.length + 1]);
const head = (storage) => JSON.parse(Buffer.from(storage.scan(EVERYTHING).find(([key]) => tableOf(key) === "h")[1]));

/** The rows that are still as the release wrote them. */
const oldRows = (storage) =>
  storage.scan(EVERYTHING).filter(([key, value]) => {
    const start = Buffer.from(value.subarray(12, 18)).toString();
    return (
      tableOf(key) === "t" ||
      (tableOf(key) === "r" && start === '{"id":') ||
      (tableOf(key) === "x" && !start.startsWith('{"op":'))
    );
  });

/** The same store, whose commits go through `commit(batch, n, write)`. */
function through(storage, commit) {
  let count = 0;
  return {
    get: (keys) => storage.get(keys),
    scan: (range) => storage.scan(range),
    commit: (batch) => commit(batch, count++, () => storage.commit(batch)),
  };
}

async function commitsToUpgrade(kept) {
  let count = 0;
  const storage = through(kept.memoryStore(), (batch, n, write) => ((count = n + 1), write()));
  await (await openMemory({ ...options, embedder: false, storage })).close({ abort: true });
  return count;
}

async function assertUpgraded(t, kept, storage) {
  const memory = await open(t, { ...options, storage });
  kept.assertWhole(await contents(memory));
  assert.deepEqual([head(storage).format, head(storage).upgrade, oldRows(storage)], [2, undefined, []]);
  assert.deepEqual([(await memory.stats()).pending.embed, (await memory.doctor()).problems], [0, []]);
  return memory;
}

test("a store of over a thousand records is upgraded in several commits", async () => {
  assert.deepEqual(await Promise.all(OLD.map(commitsToUpgrade)), [2, 1]);
});

for (const kept of OLD) {
  test(`an upgrade of ${kept.name} that is killed before or after any write goes on at the next open`, async (t) => {
    const commits = await commitsToUpgrade(kept);
    for (let step = 0; step < 2 * commits; step++) {
      const storage = kept.memoryStore();
      let isDead = false;
      const die = () => assert.fail("The process is gone.");
      const dying = through(storage, (batch, n, write) => {
        if (n < step >> 1) return write();
        if (!isDead && step % 2) write();
        isDead = true;
        die();
      });
      dying.get = (keys) => (isDead ? die() : storage.get(keys));
      await refused(openMemory({ ...options, storage: dying }), "storage_failed");
      const memory = await assertUpgraded(t, kept, storage);
      assert.equal((await memory.import(kept.exported)).imported, 0);
    }
  });

  test(`a store of ${kept.name} that fills at any step of its upgrade can be read, exported and erased from`, async (t) => {
    for (let room = 0; room < (await commitsToUpgrade(kept)); room++) {
      const storage = kept.memoryStore();
      let isFull = true;
      const filling = through(storage, (batch, n, write) => {
        const puts = batch.writes.some(({ type }) => type === "put");
        if (isFull && n >= room && puts) throw new DOMException("", "QuotaExceededError");
        return write();
      });
      const memory = await open(t, { ...options, storage: filling });
      kept.assertWhole(await contents(memory));
      const copy = await open(t, { ...options, embedder: false });
      await copy.import(memory.export());
      kept.assertWhole(await contents(copy), ["change", "revision", "failed"]);
      await refused(memory.add("One more."), "storage_full");

      const untouched = kept.memoryStore();
      untouched.commit({
        guard: { key: Uint8Array.of(0) },
        writes: [
          { type: "deleteRange", ...EVERYTHING },
          ...storage.scan(EVERYTHING).map(([key, value]) => ({ type: "put", key, value })),
        ],
      });
      await assertUpgraded(t, kept, untouched);

      const { id, text } = (await memory.list({ order: "desc", kinds: ["message"] })).items[0];
      await memory.delete(id);
      assert.ok(
        !storage
          .scan(EVERYTHING)
          .some(([key, value]) => tableOf(key) === "r" && Buffer.from(value).includes(`"${id}"`)),
      );
      isFull = false;
      await memory.add("There is room again.", { infer: false });
      const reopened = await open(t, { ...options, storage });
      await reopened.import(kept.exported);
      assert.deepEqual([oldRows(storage), await reopened.get(id)], [[], undefined], text);
      assert.ok((await listed(reopened, { limit: 2_000 })).includes("There is room again."));
    }
  });

  test(`two handles that open ${kept.name} at once upgrade it once`, async (t) => {
    const storage = kept.memoryStore();
    const slow = () => through(storage, (batch, n, write) => new Promise(setImmediate).then(write));
    const memories = await Promise.all([slow(), slow()].map((own) => open(t, { ...options, storage: own })));
    for (const memory of memories) kept.assertWhole(await contents(memory));
    await assertUpgraded(t, kept, storage);
  });

  test(`the first write to ${kept.name} changes the head's format, by which the release knows to keep off`, async (t) => {
    const storage = kept.memoryStore();
    const formats = [];
    const watched = through(storage, (batch, n, write) => write() && formats.push(head(storage).format) > 0);
    await open(t, { ...options, storage: watched });
    assert.deepEqual(new Set(formats), new Set([2]));
  });
}
