// The two clocks, and what an app can do with facts by itself: write, pin, end, inspect and undo.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BEES, factOf, facts, LEEDS, moment, PORTO, say, story, withLlm } from "../support/facts.js";
import { addFiller } from "../support/filler.js";
import { factsFrom } from "../support/llm.js";
import { found, listed, open, realModel, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const plain = (t, options) => open(t, { embedder: false, ...options });
const outline = (entries) => entries.map(({ by, action }) => `${by} ${action}`);

async function moved(t, options) {
  const opened = await withLlm(t, story(), options);
  const { memory } = opened;
  const messages = { leeds: await say(memory, LEEDS), porto: await say(memory, PORTO) };
  return { ...opened, messages, leeds: await factOf(memory, LEEDS.fact), porto: await factOf(memory, PORTO.fact) };
}

test("asOf asks what was true, and knownAt what was known", async (t) => {
  const { memory } = await withLlm(t, story());
  const beforeAll = await moment();
  await say(memory, LEEDS);
  const beforeTheNews = await moment();
  await say(memory, PORTO);

  assert.deepEqual(await facts(memory), [PORTO.fact]);
  assert.deepEqual(await facts(memory, { ended: true }), [LEEDS.fact, PORTO.fact]);
  assert.deepEqual(await facts(memory, { asOf: "2023-01-01" }), []);
  assert.deepEqual(await facts(memory, { asOf: "2024-06-01" }), [LEEDS.fact]);
  assert.deepEqual(await facts(memory, { asOf: "2025-06-01" }), [PORTO.fact]);
  assert.deepEqual(await facts(memory, { knownAt: beforeAll }), []);
  assert.deepEqual(await facts(memory, { asOf: "2025-06-01", knownAt: beforeTheNews }), [LEEDS.fact]);
  assert.equal((await factOf(memory, LEEDS.fact, { knownAt: beforeTheNews })).validTo, undefined);
});

test("a superseded message says so, and ranks below its successor for a question about the present", async (t) => {
  const { memory, messages, leeds, porto } = await moved(t, { embedder: realModel });
  await addFiller(memory);
  await memory.flush();
  assert.deepEqual([leeds.validTo, leeds.supersededBy, leeds.ending], [PORTO.at, porto.id, "updated"]);
  assert.equal((await memory.get(messages.leeds)).supersededBy, porto.id);
  assert.equal((await memory.get(messages.porto)).supersededBy, undefined);
  const ranked = await found(memory, "Where do I live?", { kinds: ["message"] });
  assert.deepEqual(
    ranked.filter((text) => /Leeds|Porto/.test(text)),
    [PORTO.said, LEEDS.said],
  );
  const [then] = (await memory.search("Do I live in Leeds?", { kinds: ["message"], asOf: "2024-06-01" })).results;
  assert.deepEqual([then.text, then.supersededBy], [LEEDS.said, undefined]);
});

test("remember writes a fact with no LLM, is safe to repeat with an id, and lasts", async (t) => {
  const storage = { path: temporaryFolder() };
  const memory = await plain(t, { storage });
  const options = { id: "blood", category: "health", metadata: { checked: true }, at: "2025-01-01T00:00:00Z" };
  const item = await memory.remember("Blood group is O negative", options);
  await memory.remember("Blood group is O negative", options);
  await refused(memory.remember("Blood group is AB", options), "id_conflict");
  assert.deepEqual([item.id, item.kind, item.category, item.metadata], ["blood", "fact", "health", { checked: true }]);
  await memory.close();
  const reopened = await plain(t, { storage });
  assert.deepEqual(await found(reopened, "blood group", { filter: { category: "health" } }), [item.text]);
});

test("the model may end a remembered fact, unless it is immutable or was pinned later", async (t) => {
  for (const [options, pin, expected] of [
    [{}, false, [PORTO.fact]],
    [{ immutable: true }, false, [LEEDS.fact, PORTO.fact]],
    [{}, true, [LEEDS.fact, PORTO.fact]],
  ]) {
    const { memory } = await withLlm(t, story());
    const { id } = await memory.remember(LEEDS.fact, { at: LEEDS.at, ...options });
    if (pin) await memory.update(id, { immutable: true });
    await say(memory, PORTO);
    assert.deepEqual(await facts(memory), expected);
  }
});

test("a fact that has expired is left out, and is still there for the time when it held", async (t) => {
  const memory = await plain(t);
  const { text } = await memory.remember("Staying at the Harbour Hotel", { at: "2025-07-01", expiresAt: "2025-07-08" });
  assert.deepEqual(await found(memory, "hotel"), []);
  assert.deepEqual(await found(memory, "hotel", { now: "2025-07-03" }), [text]);
  assert.deepEqual(await found(memory, "hotel", { asOf: "2025-07-03" }), [text]);
  assert.deepEqual(await found(memory, "hotel", { ended: true }), [text]);
  const stats = await memory.stats();
  assert.deepEqual([stats.facts, stats.endedFacts], [0, 1]);
  assert.match((await memory.context("hotel", { ended: true })).text, /from 2025-07-01 until 2025-07-08: Staying/);
});

test("a question about today gets what holds now, and a message whose fact was retired is marked", async (t) => {
  const { memory, porto } = await moved(t);
  for (const question of ["Where do I live today?", "Where do I live tomorrow?"]) {
    assert.match((await found(memory, question))[0], /Porto/, question);
  }
  const marked = /has changed since\): .*Porto/;
  assert.doesNotMatch((await memory.context("Porto")).text, marked);
  await memory.retire(porto.id);
  assert.match((await memory.context("Porto")).text, marked);
});

test("history says who changed a fact, when, why and from which message", async (t) => {
  const start = new Date().toISOString();
  const { memory, messages, leeds, porto } = await moved(t);
  const [added, ended, ...rest] = await memory.history(leeds.id);
  assert.deepEqual([added.action, added.sources, rest], ["add", [messages.leeds], []]);
  const { by, action, other, sources, reverted } = ended;
  assert.deepEqual(
    { by, action, other, sources, reverted },
    { by: "model", action: "supersede", other: porto.id, sources: [messages.porto], reverted: false },
  );
  assert.match(ended.reason, /\w+ \w+/);
  assert.ok(start <= added.at && added.at <= ended.at && added.revision < ended.revision);
});

test("reverting a verdict brings the old fact back, and reverting that restores the verdict", async (t) => {
  const { llm, memory, leeds } = await moved(t);
  const calls = llm.calls.length;
  const undone = await memory.revert({ change: (await memory.history(leeds.id)).at(-1).change });
  await memory.flush();
  assert.deepEqual(await facts(memory), [LEEDS.fact]);
  assert.equal((await memory.history(leeds.id))[1].reverted, true);
  assert.deepEqual(await listed(memory, { kinds: ["message"] }), [LEEDS.said, PORTO.said]);
  await memory.revert({ change: undone.change });
  assert.deepEqual([await facts(memory), llm.calls.length], [[PORTO.fact], calls]);
});

test("reverting with an id undoes only that record's part of a change", async (t) => {
  const { memory, leeds } = await moved(t);
  const { change } = (await memory.history(leeds.id)).at(-1);
  assert.equal((await memory.revert({ change, id: leeds.id })).records, 1);
  assert.deepEqual(await facts(memory), [LEEDS.fact, PORTO.fact]);
});

test("reverting since a revision undoes all that followed, and keeps the messages", async (t) => {
  const { memory } = await withLlm(t, story());
  await say(memory, LEEDS);
  const { revision } = await memory.stats();
  await say(memory, PORTO);
  await say(memory, BEES);
  await memory.remember("Prefers window seats");
  await memory.revert({ since: revision });
  await memory.flush();
  assert.deepEqual([await facts(memory), (await memory.stats()).messages], [[LEEDS.fact], 3]);
});

test("retiring and editing are changes that can be undone", async (t) => {
  const memory = await plain(t);
  const { id } = await memory.remember("Drinks tea", { metadata: { cups: 2 } });
  await memory.update(id, { text: "Drinks cocoa", metadata: { cups: 1 } });
  assert.equal((await memory.retire(id)).ending, "retired");
  assert.deepEqual([await facts(memory), await facts(memory, { ended: true })], [[], ["Drinks cocoa"]]);
  const history = await memory.history(id);
  assert.deepEqual(outline(history), ["user add", "user edit", "user retire"]);
  assert.deepEqual(history[1].before, { text: "Drinks tea", metadata: { cups: 2 } });

  await memory.revert({ change: history[2].change });
  assert.deepEqual(await facts(memory), ["Drinks cocoa"]);
  await memory.revert({ change: history[1].change });
  assert.deepEqual([await found(memory, "tea"), await found(memory, "cocoa")], [["Drinks tea"], []]);
  assert.deepEqual((await memory.get(id)).metadata, { cups: 2 });
});

test("bad arguments are refused by name, and change nothing", async (t) => {
  const memory = await plain(t);
  const { ids } = await memory.add("Hello there");
  const { revision } = await memory.stats();
  await refused(memory.remember(""), "invalid_argument", /text/);
  await refused(memory.remember("Tall", { imutable: true }), "invalid_argument", /imutable/);
  await refused(memory.remember("Tall", { expiresAt: "soon" }), "invalid_argument", /expiresAt/);
  await refused(memory.retire(ids[0]), "invalid_argument");
  await refused(memory.retire("nobody"), "not_found");
  await refused(memory.revert({}), "invalid_argument");
  await refused(memory.revert({ change: 9999 }), "not_found");
  assert.equal((await memory.stats()).revision, revision);
});

test("rebuilding derives the facts again with a better model, and keeps what the app wrote", async (t) => {
  const script = { extract: factsFrom({ [BEES.said]: BEES.fact }) };
  const { memory } = await withLlm(t, script);
  for (const statement of [BEES, LEEDS]) await say(memory, statement);
  await say(memory, PORTO, { infer: false });
  await memory.remember("Prefers window seats");
  Object.assign(script, story());
  assert.deepEqual(await memory.rebuildFacts(), { messages: 0, facts: 1 });
  await memory.flush();
  assert.deepEqual(await facts(memory, { ended: true }), ["Prefers window seats", BEES.fact, LEEDS.fact]);
});

test("the model is given the app's instructions and categories, and never a message with infer: false", async (t) => {
  const script = { extract: factsFrom({ [BEES.said]: { text: BEES.fact, category: "pastime" } }) };
  const settings = { instructions: "Note livestock above all.", categories: ["pastime", "health"] };
  const { llm, memory } = await withLlm(t, script, { llm: settings });
  await say(memory, { said: "My locker code is 4417." }, { conversation: "chat", infer: false });
  await say(memory, { said: BEES.said }, { conversation: "chat" });
  assert.equal(llm.calls.length, 1);
  assert.match(llm.calls[0].prompt, /Note livestock above all/);
  assert.match(llm.calls[0].prompt, /pastime/);
  assert.doesNotMatch(llm.calls[0].prompt, /4417/);
  assert.deepEqual(await facts(memory, { filter: { category: "pastime" } }), [BEES.fact]);
});
