// What edits and attachments cost, counted in the bytes that go to and from the store.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { MemoryStore } from "purrsist";
import { exported } from "../support/life.js";
import { found, open } from "../support/memory.js";
import { EVERYTHING } from "../support/quota.js";

const sum = (values) => values.reduce((bytes, value) => bytes + (value?.length ?? 0), 0);
const tableOf = (key) => String.fromCodePoint(key[key.indexOf(255) + 1]);

class CountingStore extends MemoryStore {
  read = 0;
  written = 0;
  get(keys) {
    const values = super.get(keys);
    this.read += sum(values);
    return values;
  }
  scan(range) {
    const entries = super.scan(range);
    this.read += sum(entries.map(([, value]) => value));
    return entries;
  }
  commit(batch) {
    this.written += sum(batch.writes.map(({ value }) => value));
    return super.commit(batch);
  }
  rows(tables) {
    return super.scan(EVERYTHING).filter(([key]) => tables.includes(tableOf(key)));
  }
  /** The size of the records with their parts. */
  get size() {
    return sum(this.rows("rp").map(([, value]) => value));
  }
  async cost(work) {
    [this.read, this.written] = [0, 0];
    await work();
    return { read: this.read, written: this.written };
  }
}

async function counted(t) {
  const storage = new CountingStore();
  return { storage, memory: await open(t, { storage, embedder: false, consolidate: false }) };
}

const reply = (words) => Array.from({ length: words }, (_, n) => `word${n} é`).join(" ");

async function streamed(t, edits, text = reply) {
  const { memory, storage } = await counted(t);
  await memory.add({ id: "reply", role: "assistant", content: text(0) });
  for (let n = 1; n <= edits; n++) await memory.update("reply", { text: text(n) });
  return { memory, storage };
}

test("a streamed reply takes room for what each edit added, and its history has every version", async (t) => {
  const { memory, storage } = await streamed(t, 250);
  assert.ok(storage.size < reply(250).length + 250 * 120, `${storage.size} bytes`);
  assert.equal((await memory.stats()).bytes > storage.size * 0.9, true);
  const history = await memory.history("reply");
  assert.deepEqual(
    history.slice(1).map(({ before }) => before.text),
    Array.from({ length: 250 }, (_, n) => reply(n)),
  );
  await memory.revert({ change: history[7].change });
  assert.equal((await memory.get("reply")).text, reply(6));
});

test("a message with many edits is edited and found without reading them, and exported by reading them once", async (t) => {
  const text = (n) => `The ferry leaves at ${n} past the hour.`;
  const { memory, storage } = await streamed(t, 1_000, text);
  const { read, written } = await storage.cost(() => memory.update("reply", { text: text("five") }));
  assert.ok(Math.max(read / 3, written) < storage.size / 5, `${read} read and ${written} written of ${storage.size}`);
  assert.ok((await storage.cost(() => found(memory, "ferry"))).read < storage.size / 5);
  assert.ok((await storage.cost(() => exported(memory))).read < storage.size * 1.5);

  const copy = await open(t, { embedder: false });
  await copy.import(memory.export());
  const versions = async (each) => (await each.history("reply")).map(({ before }) => before?.text);
  assert.deepEqual([await versions(copy), await found(copy, "five")], [await versions(memory), [text("five")]]);
});

const bytes = new Uint8Array(randomBytes(700_000));
const base64 = Buffer.from(bytes).toString("base64");
const caption = (text) => ({ type: "text", text });
const PHOTOS = {
  "the AI SDK's bytes": (text) => ({ content: [caption(text), { type: "image", image: bytes }] }),
  "OpenAI's data URL": (text) => ({
    content: [caption(text), { type: "image_url", image_url: { url: `data:image/png;base64,${base64}` } }],
  }),
  "Anthropic's source": (text) => ({
    content: [{ type: "image", source: { type: "base64", media_type: "image/png", data: base64 } }, caption(text)],
  }),
  "Ollama's images": (text) => ({ role: "user", content: text, images: [base64] }),
};

for (const [form, photo] of Object.entries(PHOTOS)) {
  test(`a photo as ${form} is stored once, read only to be returned, and erased with its message`, async (t) => {
    const { memory, storage } = await counted(t);
    const [id] = (await memory.add({ ...photo("A fence"), id: "photo" }, { conversation: "album" })).ids;
    for (let n = 0; n < 5; n++) {
      assert.ok((await storage.cost(() => memory.update(id, { text: `A grey fence, ${n}` }))).written < 5_000);
    }
    assert.ok(storage.size < base64.length + 5_000);
    const small = async (work) => assert.ok((await storage.cost(work)).read < 20_000);
    await small(async () => assert.deepEqual(await found(memory, "fence"), ["A grey fence, 4"]));
    await small(() => memory.context("fence"));
    await small(() => open(t, { storage, embedder: false }));

    const [copy, { content, images }] = [await open(t, { embedder: false }), photo("A grey fence, 4")];
    const text = await exported(memory);
    assert.ok(text.length < base64.length + 5_000);
    await copy.import(text);
    for (const each of [memory, copy]) {
      for (const item of [await each.get(id), (await each.list()).items[0], (await each.around(id))[0]]) {
        assert.deepEqual([item.content, item.extras?.images], [content, images]);
      }
    }
    await memory.delete(id);
    assert.deepEqual(storage.rows("rp"), []);
  });
}

test("a long word that is the message's text stays where a search finds it", async (t) => {
  const { memory, storage } = await counted(t);
  const text = `${"樱花开了".repeat(2_000)}。`;
  await memory.add({ content: [caption(text), { type: "image", image: bytes }] });
  assert.deepEqual([await found(memory, "樱花"), storage.rows("p").length], [[text], 2]);
});

test("a message whose photo is damaged is reported, and can be erased or discarded whole", async (t) => {
  for (const remove of [(memory) => memory.delete("photo"), (memory) => memory.doctor({ discard: true })]) {
    const { memory, storage } = await counted(t);
    await memory.add([{ ...Object.values(PHOTOS)[0]("A fence"), id: "photo" }, "Another"]);
    const [key, value] = storage.rows("p").at(-1);
    storage.commit({ guard: { key, value }, writes: [{ type: "put", key, value: value.toReversed() }] });
    assert.deepEqual(
      (await memory.doctor()).problems.map(({ what, count }) => [what, count]),
      [["records", 1]],
    );
    assert.equal(await memory.get("photo"), undefined);
    assert.equal((await memory.stats()).errors[0].code, "storage_damaged");
    await remove(memory);
    assert.deepEqual([storage.rows("rp").length, (await memory.doctor()).ok], [1, true]);
  }
});
