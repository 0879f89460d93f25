import assert from "node:assert/strict";
import { test } from "node:test";
import { MemoryStore } from "purrsist";
import { listed, open, refused } from "../support/memory.js";

const TEXTS = ["The kayak is in the boathouse.", "The safe opens with quillfrond.", "Choir is on Thursday."];
const everything = (store) => store.scan({ start: Uint8Array.of(0), end: Uint8Array.of(255), limit: 1e6 });
const tableOf = (key) => String.fromCharCode(key[key.indexOf(255) + 1]);
const write = (store, writes) => store.commit({ guard: { key: Uint8Array.of(0) }, writes, erases: false });

/** Flips a bit in the nth row of a table. */
async function damage(store, table, n = 0) {
  const [key, stored] = (await everything(store)).filter((entry) => tableOf(entry[0]) === table).at(n);
  const value = stored.slice();
  value[value.length - 1] ^= 1;
  await write(store, [{ type: "put", key, value }]);
}

async function filled(t, more = []) {
  const embedded = [];
  const embed = async (texts) => texts.map((text) => (embedded.push(text), [text.length, 1]));
  const options = { storage: new MemoryStore(), embedder: { id: "lengths", dimensions: 2, embed } };
  const memory = await open(t, options);
  await memory.add([...TEXTS, ...more]);
  await memory.idle();
  embedded.length = 0;
  return { memory, options, store: options.storage, embedded };
}

const brief = ({ ok, problems }) => [ok, ...problems.map(({ what, count, repaired }) => [what, count, repaired])];

test("a sound store has no problems, and a repair writes nothing to it", async (t) => {
  const { memory, store } = await filled(t);
  const before = await everything(store);
  assert.deepEqual(await memory.doctor({ repair: true }), { ok: true, records: 3, problems: [] });
  assert.deepEqual(await everything(store), before);
  assert.deepEqual(await (await open(t, { embedder: false })).doctor(), { ok: true, records: 0, problems: [] });
  await refused(() => memory.doctor({ fix: true }), "invalid_argument", /fix/);
});

test("damaged vectors and snapshots are named, and made again by a repair", async (t) => {
  const { memory, store, embedded } = await filled(t, Array(1_030).fill("ok"));
  for (const table of "vwR") await damage(store, table);
  assert.deepEqual(brief(await memory.doctor()), [false, ["vectors", 2, false], ["indexes", 1, false]]);
  assert.deepEqual(brief(await memory.doctor({ repair: true })), [true, ["vectors", 2, true], ["indexes", 1, true]]);
  await memory.idle();
  // One record, and the words that shared a row.
  assert.deepEqual(
    embedded.filter((text) => text.includes(" ")),
    [TEXTS[0]],
  );
  assert.ok(embedded.includes("kayak"));
  assert.deepEqual(brief(await memory.doctor()), [true]);
  assert.ok((await everything(store)).some(([key]) => tableOf(key) === "R"));
});

test("a damaged record behind a snapshot is kept by a repair, erased by discard, and restored by an import", async (t) => {
  const { memory, store } = await filled(t, Array(1_030).fill("ok"));
  const backup = await new Response(memory.export()).text();
  const holds = async (word) => (await everything(store)).some(([, value]) => Buffer.from(value).includes(word));
  await damage(store, "r", 1);

  assert.deepEqual(brief(await memory.doctor({ repair: true })), [false, ["records", 1, false]]);
  assert.ok(await holds("quillfrond"));
  assert.deepEqual(brief(await memory.doctor({ discard: true })), [true, ["records", 1, true]]);
  await memory.idle();
  assert.ok(!(await holds("quillfrond")));
  assert.deepEqual((await memory.stats()).errors, []);

  assert.equal((await memory.import(backup)).imported, 1);
  assert.deepEqual(
    (await listed(memory, { limit: 2_000 })).filter((text) => text !== "ok").toSorted(),
    TEXTS.toSorted(),
  );
});

const LOSSES = {
  damaged: (store) => damage(store, "h"),
  async miscounted(store) {
    const [key, value] = (await everything(store)).find((entry) => tableOf(entry[0]) === "h");
    const lowered = Buffer.from(value).toString().replace('"nextRecord":3', '"nextRecord":1');
    await write(store, [{ type: "put", key, value: new TextEncoder().encode(lowered) }]);
  },
  async lost(store) {
    await write(store, [{ type: "delete", key: (await everything(store)).find(([key]) => tableOf(key) === "h")[0] }]);
  },
};

for (const [name, lose] of Object.entries(LOSSES)) {
  test(`a ${name} head is refused, and a repair makes it again from the records`, async (t) => {
    const { memory, options, store } = await filled(t);
    await memory.close();
    await lose(store);
    await refused(() => open(t, options), "storage_damaged", /repair: true/);

    const repaired = await open(t, { ...options, repair: true });
    await repaired.add("Written afterwards.");
    await repaired.idle();
    assert.deepEqual(await listed(repaired), [...TEXTS, "Written afterwards."]);
    assert.deepEqual([(await repaired.stats()).vectors, (await repaired.doctor()).ok], [4, true]);
  });
}

test("a repair leaves another program's store alone", async (t) => {
  const storage = new MemoryStore();
  const key = Uint8Array.of(...Buffer.from("tester"), 255, ...Buffer.from("h"));
  await write(storage, [{ type: "put", key, value: Uint8Array.of(1, 2, 3) }]);
  await refused(() => open(t, { storage, embedder: false, repair: true }), "storage_damaged");
  assert.deepEqual(await everything(storage), [[key, Uint8Array.of(1, 2, 3)]]);
});
