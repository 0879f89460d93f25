// Erasing from a store that is damaged or full.
import assert from "node:assert/strict";
import { test } from "node:test";
import { listed, open } from "../support/memory.js";
import { EVERYTHING, StoreWithQuota } from "../support/quota.js";
import { keeper, letters } from "../support/reference.js";

const exported = (memory) => new Response(memory.export()).text();

/** Changes some bytes of the first record that holds `text`. */
function damage(storage, text, from, to) {
  const isRecord = (key) => key[key.indexOf(255) + 1] === "r".codePointAt(0);
  const [key, stored] = storage
    .scan(EVERYTHING)
    .find(([key, value]) => isRecord(key) && Buffer.from(value).includes(text));
  const value = Buffer.from(stored);
  value.write(to, value.indexOf(from, 12));
  storage.commit({ guard: { key: Uint8Array.of(0) }, writes: [{ type: "put", key, value }] });
}

/** Two conversations, and a fact from each of their last messages. */
async function filled(t) {
  const options = { storage: new StoreWithQuota(), embedder: letters };
  const memory = await open(t, { ...options, llm: keeper });
  await memory.add({ id: "greeting", content: "Good morning." }, { conversation: "private" });
  await memory.add({ id: "secret", content: "I keep quillfrond beetles." }, { conversation: "private" });
  await memory.add({ id: "other", content: "I keep vexmoor bees." }, { conversation: "public" });
  await memory.flush();
  const backup = await exported(memory);
  await memory.close();
  return { options, storage: options.storage, backup };
}

const ERASURES = {
  delete: (memory) => memory.delete("secret"),
  forget: (memory) => memory.forget({ conversation: "private" }),
  rewind: (memory) => memory.rewind("greeting"),
};

for (const [name, erase] of Object.entries(ERASURES)) {
  test(`${name} erases a damaged record that it means, with its facts, and leaves another`, async (t) => {
    const { options, storage, backup } = await filled(t);
    damage(storage, "I keep quillfrond", "beetles", "beetlez");
    damage(storage, "I keep vexmoor", "bees", "beez");
    const memory = await open(t, options);
    await erase(memory);
    assert.deepEqual([storage.holds("quillfrond"), storage.holds("vexmoor beez")], [false, true]);
    await memory.import(backup);
    assert.equal(storage.holds("quillfrond"), false);
  });

  test(`${name} erases a record that is too ruined to tell whether it is meant`, async (t) => {
    const { options, storage } = await filled(t);
    damage(storage, "I keep quillfrond", "{", "\0\0\0\0");
    const memory = await open(t, options);
    await erase(memory);
    assert.deepEqual([storage.holds("quillfrond"), storage.holds("I keep vexmoor")], [false, true]);
    assert.deepEqual((await memory.stats()).errors, []);
  });
}

test("what was erased with no room for a tombstone stays erased when an old export is imported", async (t) => {
  for (const reopens of [false, true]) {
    const options = { storage: new StoreWithQuota(), embedder: false };
    let memory = await open(t, options);
    await memory.add(["first", "second", "third"].map((id) => ({ id, content: `The ${id} ferry.` })));
    const backup = await exported(memory);
    options.storage.full = true;
    await memory.delete("first");
    await memory.delete("second");
    options.storage.full = false;
    if (reopens) {
      await memory.update("third", { metadata: { late: true } });
      await memory.close();
      memory = await open(t, options);
    }
    await memory.import(backup);
    assert.deepEqual(await listed(memory), ["The third ferry."]);
  }
});
