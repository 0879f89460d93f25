// Facts that do not come of one user's live chat: from a group, written directly, or from imported history.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BEES, factOf, facts, LEEDS, PORTO, say, story, withLlm } from "../support/facts.js";
import { fillerTexts } from "../support/filler.js";
import { factsFrom } from "../support/llm.js";
import { found, open, refused } from "../support/memory.js";

test("in a group each fact is about its speaker, and only their own news ends it", async (t) => {
  const places = ["Ghent", "Porto", "Oslo"];
  const extract = factsFrom(
    Object.fromEntries(places.map((place) => [`I live in ${place}`, `User lives in ${place}`])),
  );
  const decide = ({ known }) => ({ op: "UPDATE", target: known.find((text) => text.includes("lives")) });
  const { memory } = await withLlm(t, { extract, decide });
  const tell = (speaker, place) =>
    say(memory, { said: { speaker, content: `I live in ${place}` } }, { conversation: "all" });
  await tell("Ana", "Ghent");
  await tell("Ben", "Porto");
  assert.deepEqual(await facts(memory), ["Ana lives in Ghent", "Ben lives in Porto"]);
  assert.equal((await factOf(memory, "Ben lives in Porto")).speaker, "Ben");
  await tell("Ana", "Oslo");
  assert.deepEqual(await facts(memory), ["Ana lives in Oslo", "Ben lives in Porto"]);
  assert.deepEqual(Object.values(await memory.profile()).flat(), []);
});

test("a fact that is remembered or corrected joins the graph, and ends what it replaces", async (t) => {
  const lives = (place) => ({ text: `User lives in ${place}`, triples: [["User", "lives in", place]] });
  const extract = ({ text }) => text.match(/(?<=lives? in )\w+/)?.map(lives);
  const decide = ({ text, known }) =>
    text.includes("lives") && { op: "UPDATE", target: known.find((it) => it.includes("lives")) };
  const { memory } = await withLlm(t, { extract, decide });
  const homes = async () => (await memory.flush(), (await memory.graph()).edges.map(({ object }) => object));
  await say(memory, LEEDS);
  const { id } = await memory.remember("User owns a van", { at: "2020-01-01" });
  await memory.remember("User lives in Porto", { at: PORTO.at });
  assert.deepEqual([await homes(), await facts(memory)], [["Porto"], ["User lives in Porto", "User owns a van"]]);
  await memory.update(id, { text: "User lives in Ghent" });
  assert.deepEqual([await homes(), await facts(memory)], [["Ghent"], ["User lives in Ghent"]]);
  assert.equal((await memory.stats()).pending.llm, 0);
});

test("an expired fact ends like any other, and a question about its time finds it", async (t) => {
  const memory = await open(t, { embedder: false, timeZone: "UTC" });
  const { id, text } = await memory.remember("Stays at the Harbour Hotel", {
    at: "2025-03-03",
    expiresAt: "2025-03-09T00:00Z",
  });
  const { validTo, ending } = await memory.get(id);
  assert.deepEqual([validTo, ending], ["2025-03-09T00:00:00.000Z", "expired"]);
  const ask = (when) => found(memory, `Which hotel did I stay at ${when}?`, { now: "2025-08-01" });
  assert.deepEqual([await ask("in March"), await ask("in June"), await ask("")], [[text], [], []]);
});

const file = (...texts) =>
  JSON.stringify(
    texts.flatMap((content) => [
      { role: "user", content },
      { role: "assistant", content: fillerTexts[3] },
    ]),
  );

test("an import is sent for facts later, by filter or whole, unless it had infer: false", async (t) => {
  const { llm, memory } = await withLlm(t, story());
  await memory.import(file(LEEDS.said));
  await memory.import(file(BEES.said), { scope: "farm" });
  await memory.import(file(PORTO.said), { infer: false });
  await memory.extractFacts({ dryRun: true });
  await memory.flush();
  assert.deepEqual(llm.calls, []);

  await refused(memory.extractFacts({ filter: { scope: undefined } }), "invalid_argument");
  assert.equal((await memory.extractFacts({ filter: { scope: "farm" } })).messages, 2);
  await memory.flush();
  assert.deepEqual(await facts(memory, { allScopes: true }), [BEES.fact]);
  await memory.extractFacts();
  await memory.flush();
  assert.deepEqual(await facts(memory, { allScopes: true }), [BEES.fact, LEEDS.fact]);
  assert.ok(llm.calls.every(({ prompt }) => !prompt.includes("Porto")));
  assert.deepEqual(await memory.extractFacts(), { messages: 0, calls: 0, tokens: 0 });
});

test("the estimate is within a half of the calls and of the tokens that go to and fro", async (t) => {
  const extract = ({ text }) => text.match(/(?<=^I own )violin number \d+/)?.map((it) => `User owns ${it}`);
  let replies = "";
  const { llm, memory } = await withLlm(t, { extract, intercept: (_, content) => void (replies += content) });
  await memory.import(
    file(
      ...Array.from({ length: 200 }, (_, n) => `${n % 2 ? "" : `I own violin number ${n}. `}${fillerTexts[n % 50]}`),
    ),
  );
  const { calls, tokens } = await memory.extractFacts();
  await memory.flush();
  const sent = llm.calls.reduce((sum, { prompt }) => sum + prompt.length / 4, replies.length / 4);
  for (const ratio of [calls / llm.calls.length, tokens / sent]) assert.ok(ratio > 0.5 && ratio < 1.5, String(ratio));
});
