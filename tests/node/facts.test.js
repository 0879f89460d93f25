// Extraction and arbitration, against a scripted endpoint over real HTTP.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addFiller } from "../support/filler.js";
import { factsFrom, scriptedLlm } from "../support/llm.js";
import { filesHolding, found, listed, open, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const LOVES = { said: "I absolutely love olives.", fact: "The user loves olives" };
const HATES = { said: "I cannot stand olives any more.", fact: "The user cannot stand olives any more" };
const extract = factsFrom({ [LOVES.said]: LOVES.fact, [HATES.said]: HATES.fact });

const replacing = (op) => (news) => (news.known.includes(LOVES.fact) ? { op, target: LOVES.fact } : { op: "ADD" });
const currentFacts = (memory, options) => found(memory, "olives", { kinds: ["fact"], ...options });

async function withLlm(t, script, options) {
  const llm = await scriptedLlm(script);
  const memory = await open(t, { llm: llm.settings, ...options });
  t.after(llm.close);
  return { llm, memory };
}

async function say(memory, text, options) {
  const { ids } = await memory.add(text, options);
  await memory.flush();
  return ids[0];
}

test("a fact is extracted in the background and names the message it came from", async (t) => {
  const { llm, memory } = await withLlm(t, { extract });
  await addFiller(memory);
  const id = await say(memory, LOVES.said, { conversation: "food" });

  const { results } = await memory.search("Do I like olives?", { kinds: ["fact"] });
  assert.deepEqual(
    results.map(({ kind, text, sources }) => ({ kind, text, sources })),
    [{ kind: "fact", text: LOVES.fact, sources: [id] }],
  );
  assert.equal(llm.calls[0].model, "scripted");
  assert.equal(llm.calls[0].authorization, "Bearer test-key");
});

for (const op of ["UPDATE", "DELETE"]) {
  test(`a change of taste that the model calls ${op} leaves one current fact, the new one`, async (t) => {
    const { llm, memory } = await withLlm(t, { extract, decide: replacing(op) });
    await say(memory, LOVES.said, { conversation: "spring", at: "2025-03-01T12:00:00Z" });
    await say(memory, HATES.said, { conversation: "autumn", at: "2025-10-01T12:00:00Z" });

    assert.ok(llm.calls.some((call) => call.kind === "arbitration"));
    assert.deepEqual(await currentFacts(memory), [HATES.fact]);
    assert.deepEqual(await currentFacts(memory, { asOf: "2025-06-01T00:00:00Z" }), [LOVES.fact]);
    assert.deepEqual((await listed(memory, { kinds: ["message"] })).toSorted(), [LOVES.said, HATES.said]);
  });
}

test("deleting a message erases its fact from every result and file, and the fact it replaced returns", async (t) => {
  const path = temporaryFolder();
  const { memory } = await withLlm(t, { extract, decide: replacing("UPDATE") }, { storage: { path } });
  await say(memory, LOVES.said, { conversation: "spring", at: "2025-03-01T12:00:00Z" });
  const id = await say(memory, HATES.said, { conversation: "autumn", at: "2025-10-01T12:00:00Z" });
  assert.notDeepEqual(filesHolding(path, "cannot stand"), []);

  await memory.delete(id);
  assert.deepEqual(filesHolding(path, "cannot stand"), []);
  await memory.flush();
  assert.deepEqual(await currentFacts(memory), [LOVES.fact]);
});

test("a deleted fact stays deleted and keeps its message, unless its sources are asked for too", async (t) => {
  for (const sources of [false, true]) {
    const { memory } = await withLlm(t, { extract });
    await say(memory, LOVES.said);
    const [fact] = (await memory.list({ kinds: ["fact"] })).items;
    await memory.delete(fact.id, { sources });
    await memory.flush();
    assert.deepEqual(await listed(memory, { kinds: ["message", "fact"] }), sources ? [] : [LOVES.said]);
  }
});

test("updating a message derives its facts again", async (t) => {
  const { memory } = await withLlm(t, { extract });
  const id = await say(memory, LOVES.said);
  await memory.update(id, { text: HATES.said });
  await memory.flush();
  assert.deepEqual(await listed(memory, { kinds: ["fact"] }), [HATES.fact]);
});

test("a fact from one scope neither retires nor joins the facts outside it", async (t) => {
  const { memory } = await withLlm(t, { extract, decide: replacing("UPDATE") });
  await say(memory, LOVES.said, { conversation: "real", at: "2025-03-01T12:00:00Z" });
  await say(memory, HATES.said, { conversation: "play", at: "2025-10-01T12:00:00Z", scope: "villain" });
  assert.deepEqual(await currentFacts(memory), [LOVES.fact]);
  assert.ok((await currentFacts(memory, { scope: "villain" })).includes(HATES.fact));
});

test("a refused key loses nothing: flush names the cause, and the work is done after reopening", async (t) => {
  const script = { extract, status: 401 };
  const storage = { path: temporaryFolder() };
  const { llm, memory } = await withLlm(t, script, { storage });
  await memory.add(LOVES.said);
  await refused(() => memory.flush(), "llm_unauthorized");
  assert.deepEqual(await found(memory, "olives"), [LOVES.said]);
  assert.ok((await memory.stats()).errors.some((error) => error.code === "llm_unauthorized"));
  await memory.close();
  assert.deepEqual(filesHolding(storage.path, llm.settings.apiKey), []);

  delete script.status;
  const reopened = await open(t, { storage, llm: llm.settings });
  await reopened.flush();
  assert.deepEqual(await currentFacts(reopened), [LOVES.fact]);
});

test("searching calls no LLM", async (t) => {
  const { llm, memory } = await withLlm(t, { extract });
  await say(memory, LOVES.said);
  const calls = llm.calls.length;
  await memory.search("olives");
  await memory.context("olives");
  await memory.flush();
  assert.equal(llm.calls.length, calls);
});
