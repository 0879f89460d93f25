// How far an edit or an erasure reaches among facts, and what of the user's decisions outlives it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BEES, factOf, facts, LEEDS, PORTO, say, story, withLlm } from "../support/facts.js";
import { fillerTexts } from "../support/filler.js";
import { filesHolding, open } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const ids = async (memory) => (await memory.list({ kinds: ["fact"], limit: 10_000 })).items.map(({ id }) => id);

test("deleting a line of small talk from 1,000 turns keeps every fact, and costs no call", async (t) => {
  const extract = ({ text }) => text.match(/(?<=^I own )violin number \d+/)?.map((it) => `User owns ${it}`);
  const { llm, memory } = await withLlm(t, { extract });
  const turns = Array.from({ length: 1000 }, (_, n) => [
    { id: `u${n}`, content: n % 5 ? fillerTexts[n % fillerTexts.length] : `I own violin number ${n}.` },
    { role: "assistant", content: fillerTexts[(7 * n) % fillerTexts.length] },
  ]);
  await say(memory, { said: turns.flat() });
  const [before, calls] = [await ids(memory), llm.calls.length];
  assert.equal(before.length, 200);
  assert.deepEqual(await memory.delete("u3"), { messages: 1, facts: 0 });
  await memory.flush();
  assert.deepEqual([await ids(memory), llm.calls.length], [before, calls]);
});

/** One conversation, and so one call, with a move, a hobby and small talk. Typos give the same facts. */
async function chat(t, options) {
  const typos = [LEEDS, PORTO, BEES].map((it) => ({ ...it, said: `Wel, ${it.said}` }));
  const opened = await withLlm(t, story(...typos), options);
  const said = Object.entries({
    leeds: LEEDS,
    bees: BEES,
    porto: PORTO,
    talk: { said: "Nice weather.", at: PORTO.at },
  });
  await say(opened.memory, { said: said.map(([id, { said, at }]) => ({ id, content: said, at })) });
  return opened;
}

const undoMove = async (memory, id, alone) =>
  memory.revert({ change: (await memory.history(id)).at(-1).change, ...(alone && { id }) });

const DECISIONS = {
  "a pin": [LEEDS, (memory, id) => memory.update(id, { immutable: true })],
  "a pin in the profile": [BEES, (memory, id) => memory.editProfile(id, { pinned: true })],
  "a correction": [BEES, (memory, id) => memory.update(id, { text: "User keeps wasps" })],
  "a retirement": [BEES, (memory, id) => memory.retire(id)],
  metadata: [BEES, (memory, id) => memory.update(id, { metadata: { hives: 3 } })],
  "a deletion": [BEES, (memory, id) => memory.delete(id)],
  "an undo": [LEEDS, (memory, id) => undoMove(memory, id, false)],
  "an undo in one record": [LEEDS, (memory, id) => undoMove(memory, id, true)],
};
const UPHEAVALS = {
  "an edit of small talk": (memory) => memory.update("talk", { text: "Foul weather." }),
  "an erasure of small talk": (memory) => memory.delete("talk"),
  "an edit of each source": async (memory) => {
    for (const [id, { said }] of Object.entries({ leeds: LEEDS, porto: PORTO, bees: BEES })) {
      await memory.update(id, { text: `Wel, ${said}` });
    }
  },
  "a rebuild": (memory) => memory.rebuildFacts(),
};

for (const [decision, [{ fact }, decide]] of Object.entries(DECISIONS)) {
  test(`${decision} outlives ${Object.keys(UPHEAVALS).join(", ")}`, async (t) => {
    const { memory } = await chat(t);
    const { id } = await factOf(memory, fact);
    await decide(memory, id);
    await memory.flush();
    const state = async () => {
      const { text, immutable, metadata, ending } = (await memory.get(id)) ?? {};
      const pinned = Object.values(await memory.profile()).flatMap((list) => list.filter((it) => it.pinned));
      return { text, immutable, metadata, isRetired: ending === "retired", pinned: pinned.map((it) => it.id) };
    };
    const [decided, others] = [await state(), await facts(memory)];
    for (const [name, upheaval] of Object.entries(UPHEAVALS)) {
      await upheaval(memory);
      await memory.flush();
      assert.deepEqual(await state(), decided, name);
      // The pinned home can no longer be ended, so a second reading of the move leaves both.
      const expected =
        decided.immutable && (await facts(memory)).includes(fact) ? [...others, fact].toSorted() : others;
      assert.deepEqual(await facts(memory), expected, name);
    }
  });
}

test("a deleted fact stays deleted when a typo in its words is mended, but other news from its message comes", async (t) => {
  const [typo, mended] = ["I have astma.", "I have asthma."].map((said) => ({
    said,
    fact: `User has ${said.slice(7, -1)}`,
  }));
  const { memory } = await withLlm(t, story(typo, mended));
  for (const [before, after, expected] of [
    [typo, mended, []],
    [LEEDS, PORTO, [PORTO.fact]],
  ]) {
    const id = await say(memory, before);
    await memory.delete((await factOf(memory, before.fact)).id);
    await memory.update(id, { text: after.said });
    await memory.flush();
    assert.deepEqual(await facts(memory), expected);
  }
});

test("a sentence keeps its pin in the profile when a typo in it is mended", async (t) => {
  const memory = await open(t, { embedder: false });
  const { ids } = await memory.add("I am allergic to peanuts and shelfish.");
  await memory.editProfile((await memory.profile()).needs[0].id, { pinned: true });
  await memory.update(ids[0], { text: "I am allergic to peanuts and shellfish." });
  assert.equal((await memory.profile()).needs[0].pinned, true);
});

for (const first of [0, 1]) {
  test(`a fact with two sources keeps its id and correction without the ${first ? "second" : "first"}`, async (t) => {
    const path = temporaryFolder();
    const said = ["Zwirble, I keep bees.", "Quonk, I keep bees."];
    const { memory } = await withLlm(t, story(...said.map((said) => ({ ...BEES, said }))), { storage: { path } });
    const sources = [await say(memory, { said: said[0] }), await say(memory, { said: said[1] })];
    const { id } = await factOf(memory, BEES.fact);
    await memory.update(id, { text: "User keeps wasps" });
    await memory.delete(sources[first]);
    assert.deepEqual(filesHolding(path, said[first].slice(1, 5)), []);

    const copy = await open(t, { embedder: false });
    await copy.import(memory.export());
    for (const handle of [memory, copy]) {
      const { text, sources: left } = await handle.get(id);
      assert.deepEqual([text, left], ["User keeps wasps", [sources[1 - first]]]);
      assert.deepEqual(await handle.delete(left[0]), { messages: 1, facts: 1 });
    }
  });
}

async function answered(t) {
  const path = temporaryFolder();
  const allergy = { said: "yep", fact: { text: "User is allergic to cashews", quote: "yep" } };
  const opened = await withLlm(t, story(allergy), { storage: { path } });
  const question = { id: "question", role: "assistant", content: "Are you allergic to cashews?" };
  await say(opened.memory, { said: [question, { id: "yep", content: "yep" }, { content: BEES.said }] });
  return { ...opened, path, fact: await factOf(opened.memory, allergy.fact.text) };
}

test("a fact that holds what only an erased message said goes, and shows as pending with no LLM", async (t) => {
  const { memory, options, path } = await answered(t);
  await memory.close();
  const alone = await open(t, { ...options, llm: undefined });
  assert.equal((await alone.stats()).pending.llm, 0);
  assert.deepEqual(await alone.delete("question"), { messages: 1, facts: 1 });
  assert.deepEqual([await facts(alone), filesHolding(path, "cashew")], [[BEES.fact], []]);
  assert.equal((await alone.stats()).pending.llm, 1);
  await alone.flush();
});

test("a pinned fact stays without the erased words", async (t) => {
  const { memory, path, fact } = await answered(t);
  await memory.update(fact.id, { immutable: true });
  await memory.delete("question");
  const { text, immutable } = await memory.get(fact.id);
  assert.deepEqual([text, immutable, filesHolding(path, "cashew")], ["User is … to …", true, []]);
});

test("a dry run says what would go and where the words remain, and erases nothing", async (t) => {
  const { memory, fact } = await answered(t);
  const { id } = await memory.remember("Bought cashews for Mia");
  const { revision } = await memory.stats();
  for (const erase of [
    (options) => memory.delete("question", options),
    (options) => memory.forget({ role: "assistant" }, options),
  ]) {
    const mentions = [{ id, kind: "fact", text: "Bought cashews for Mia", words: ["cashews"] }];
    const preview = { erased: ["question", fact.id], changed: [], mentions };
    assert.deepEqual(await erase({ dryRun: true }), { messages: 1, facts: 1, preview });
  }
  const { preview, ...counts } = await memory.rewind("yep", { dryRun: true });
  assert.equal((await memory.stats()).revision, revision);
  assert.deepEqual(await memory.rewind("yep"), counts);
  for (const id of preview.erased) assert.equal(await memory.get(id), undefined);
});
