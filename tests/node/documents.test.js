// Documents, and reading them without spoilers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fillerTexts } from "../support/filler.js";
import { scriptedFunction } from "../support/llm.js";
import { found, open, refused } from "../support/memory.js";

const padding = (from) => fillerTexts.slice(from, from + 40).join(" ");
const SECTIONS = [
  { position: 0, text: `  🐈 Orla Finch kept the lighthouse. ${padding(0)}` },
  { position: 1e7, text: `${padding(40)} It was Orla Finch who had sunk the ferry.` },
];
const kinds = ["message", "fact", "document"];
const upTo = (position) => ({ document: "novel", position });

test("a passage's start and place are positions in the text that was given", async (t) => {
  const memory = await open(t, { embedder: false });
  const { passages } = await memory.addDocument("novel", SECTIONS);
  const { items } = await memory.list({ kinds: ["document"] });
  assert.ok(passages > 4 && items.length === passages);
  for (const { text, start, place } of items) {
    const section = SECTIONS[Math.floor(start / 1e7)];
    assert.equal(section.text.slice(start - section.position, place.position - section.position), text);
  }
});

test("documents are searched only when asked for, and only as far as they were read", async (t) => {
  const memory = await open(t);
  await memory.addDocument("novel", SECTIONS, { title: "The Ferry" });
  await memory.addDocument("other", "Orla Finch dies in the sequel.");
  await memory.add("So Orla Finch is the villain!", { place: upTo(2e7) });
  await memory.idle();
  assert.deepEqual(await found(memory, "Who is Orla Finch?"), ["So Orla Finch is the villain!"]);
  const { text } = await memory.context("Who is Orla Finch?", { kinds, upTo: upTo(1e7), tokens: 9000 });
  assert.match(text, /\[From "The Ferry"\]\n> document: 🐈 Orla Finch kept the lighthouse/);
  assert.doesNotMatch(text, /sunk|villain|sequel/);
  assert.match((await memory.context("Who is Orla Finch?", { kinds, upTo: upTo(2e7) })).text, /sunk the ferry/);
});

test("a passage that is only partly read stays hidden", async (t) => {
  const memory = await open(t, { embedder: false });
  await memory.addDocument("novel", "The butler did it.");
  assert.deepEqual(await found(memory, "butler", { kinds, upTo: upTo(17) }), []);
  assert.deepEqual(await found(memory, "butler", { kinds, upTo: upTo(18) }), ["The butler did it."]);
});

test("adding a document again adds nothing, other text in its place is refused, and forget takes all of it", async (t) => {
  const memory = await open(t, { embedder: false });
  const { passages } = await memory.addDocument("novel", SECTIONS);
  assert.deepEqual(await memory.addDocument("novel", SECTIONS), { passages, added: 0 });
  await refused(memory.addDocument("novel", [{ position: 1e7, text: "A revised chapter." }]), "id_conflict");
  await refused(memory.addDocument("novel", [{ text: "No position." }]), "invalid_argument", /position/);
  await memory.add("A note.", { place: upTo(5) });
  assert.deepEqual(await memory.forget({ document: "novel" }), { messages: 1, facts: 0, documents: passages });
  assert.equal((await memory.addDocument("novel", SECTIONS)).added, passages);
});

test("the LLM is never shown a document", async (t) => {
  const prompts = [];
  const answer = scriptedFunction({});
  const llm = (request) => (prompts.push(JSON.stringify(request.messages)), answer(request));
  const memory = await open(t, { embedder: false, llm });
  await memory.addDocument("novel", "I am a lighthouse keeper.");
  await memory.add("What a gloomy opening.", { place: upTo(25) });
  await memory.flush();
  assert.match(prompts.join(), /gloomy/);
  assert.doesNotMatch(prompts.join(), /lighthouse/);
});

test("what was said gets its vector first, then the passages nearest the focus", async (t) => {
  const order = [];
  const { promise: added, resolve } = deferred();
  const embed = async (texts) => (await added, order.push(...texts), texts.map(() => [1, 0]));
  const memory = await open(t, { embedder: { id: "order", dimensions: 2, embed } });
  await memory.focus(upTo(50_020));
  await memory.addDocument(
    "novel",
    Array.from({ length: 100 }, (_, n) => ({ position: n * 1000, text: `Page ${n}` })),
  );
  await memory.add("A remark");
  resolve();
  await memory.idle();
  assert.equal(order.filter((text) => text.startsWith("Page"))[0], "Page 50");
  assert.ok(order.indexOf("A remark") <= 32 && order.indexOf("Page 99") > order.indexOf("Page 0"));
});

function deferred() {
  let resolve;
  return { promise: new Promise((settle) => (resolve = settle)), resolve };
}
