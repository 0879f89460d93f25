// Export, and import of that export.
import assert from "node:assert/strict";
import { test } from "node:test";
import { scriptedFunction } from "../support/llm.js";
import { listed, open, refused } from "../support/memory.js";

const llm = scriptedFunction({
  extract: ({ text }) => (text.startsWith("I live in ") ? [text.replace("I live", "User lives")] : []),
  decide: ({ known }) => ({ op: "UPDATE", target: known[0] }),
});
const everything = { kinds: ["message", "fact", "document"], allScopes: true, ended: true };
const exported = (memory) => new Response(memory.export()).text();

async function lived(t) {
  const memory = await open(t, { embedder: false, llm });
  await memory.add({ id: "first", content: "I live in Ghent." }, { at: "2024-01-01", metadata: { mood: "calm" } });
  await memory.flush();
  await memory.add({ id: "second", content: "I live in Turin now." }, { at: "2025-01-01", conversation: "move" });
  await memory.add({ content: [{ type: "image", image: new Uint8Array([1, 2]) }] }, { scope: "play" });
  await memory.addDocument("novel", "Call me later.");
  await memory.flush();
  await memory.update((await memory.remember("User owns a kiln.")).id, { text: "User owns two kilns." });
  return memory;
}

test("an import restores every record and its history, and leaves no LLM work to do again", async (t) => {
  const [source, target] = [await lived(t), await open(t, { embedder: false, llm })];
  await target.add({ id: "own", content: "Something from before." }, { infer: false });
  assert.deepEqual(await target.import(source.export()), { imported: 7, skipped: 0 });
  const { items } = await source.list(everything);
  assert.ok(items.some((item) => item.kind === "fact" && item.supersededBy));
  assert.deepEqual((await target.list({ ...everything, exclude: ["own"] })).items, items);
  const story = async (memory, id) => (await memory.history(id)).map((event) => ({ ...event, change: 0, revision: 0 }));
  for (const { id } of items) assert.deepEqual(await story(target, id), await story(source, id));
  assert.equal((await target.stats()).pending.llm, 0);

  await target.delete("second");
  assert.deepEqual(await listed(target, { kinds: ["fact"] }), ["User lives in Ghent.", "User owns two kilns."]);
});

test("importing twice changes nothing, and an old export does not bring back what was erased", async (t) => {
  const memory = await lived(t);
  const old = await exported(memory);
  assert.deepEqual(await memory.import(old), { imported: 0, skipped: 7 });
  await memory.delete("second");
  const moved = await open(t, { embedder: false });
  await moved.import(memory.export());
  for (const each of [memory, moved]) {
    assert.equal((await each.import(old)).imported, 0);
    assert.doesNotMatch(await exported(each), /Turin/);
  }
});

test("an export of many pages holds every message once", async (t) => {
  const [source, target] = [await open(t, { embedder: false }), await open(t, { embedder: false })];
  await source.add(Array.from({ length: 30 }, (_, n) => `${n} ${"x".repeat(100_000)}`));
  await target.import(source.export());
  assert.deepEqual(await listed(target), await listed(source));
});

test("a file saved with a byte order mark, as UTF-16, or with CRLF and blank lines reads the same", async (t) => {
  const source = await lived(t);
  const text = `\ufeff${(await exported(source)).replaceAll("\n", "\r\n\r\n")}`;
  for (const file of [new Blob([text]), Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
    const target = await open(t, { embedder: false });
    await target.import(file);
    assert.deepEqual(await listed(target, everything), await listed(source, everything));
  }
});

test("a cut, damaged, newer or foreign file is refused by name, and nothing is imported", async (t) => {
  const text = await exported(await lived(t));
  const memory = await open(t, { embedder: false });
  await refused(memory.import(text.split("\n").slice(0, 4).join("\n")), "invalid_argument", /cut short/);
  await refused(memory.import(text.replace('"role":"user"', '"role":"usr"')), "invalid_argument", /Line 2/);
  await refused(memory.import('{"purrsist":2}'), "format_too_new");
  await refused(memory.import("name,age"), "invalid_argument", /not a purrsist export/);
  await refused(memory.import(7), "invalid_argument");
  assert.deepEqual(await listed(memory, everything), []);
});
