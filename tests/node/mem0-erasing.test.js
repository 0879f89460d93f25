// What `purrsist/mem0` erases, and what it must leave alone.
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { factsFrom } from "../support/llm.js";
import { ALICE, endpoint, open, texts } from "../support/mem0.js";
import { filesHolding, listed, open as openOwn } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const FACTS = {
  "I take zolpidem, and I keep bees.": [
    "User takes zolpidem",
    { text: "User keeps bees", entities: [{ name: "bees", aliases: ["zolpidem"] }] },
  ],
  "Still on zolpidem.": "User takes zolpidem",
  "I play the oboe.": "User plays the oboe",
  "I drive a Skoda.": "User drives a Skoda",
  "我养了一只鹦鹉，我住在成都。": ["用户养了一只鹦鹉", "用户住在成都"],
};
const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });

/** A library on SQLite, and the same user's memory by purrsist's own API. */
async function start(t) {
  const script = { extract: factsFrom(FACTS) };
  const [{ llm, calls }, path] = [await endpoint(t, script), temporaryFolder()];
  const memory = open(t, { llm, purrsist: { storage: { path } } });
  const own = (options) => openOwn(t, { user: "mem0:memories:alice", storage: { path }, embedder: false, ...options });
  const all = async (filters) => (await memory.getAll({ ...ALICE, filters })).results;
  const idOf = async (words) => (await all()).find((item) => item.memory.includes(words)).id;
  const exported = async () => text((await own()).export());
  const holders = async (words) => [...filesHolding(path, words), ...((await exported()).match(words) ?? [])];
  return { memory, script, calls, llm, own, all, idOf, exported, holders };
}

for (const [words, said] of [
  ["zolpidem", "I take zolpidem, and I keep bees."],
  ["鹦鹉", "我养了一只鹦鹉，我住在成都。"],
  ["oboe", "I play the oboe."],
]) {
  test(`deleting the fact about ${words} leaves no byte of it, and every other memory as it was`, async (t) => {
    const { memory, script, calls, all, idOf, exported, holders } = await start(t);
    const run = { ...ALICE, runId: "r1" };
    const chat = [{ role: "system", content: `Ask about ${words}.` }, user(said), assistant(`Noted: ${words}.`)];
    await memory.add(chat, { ...run, metadata: { topic: "life" } });
    await memory.add([assistant(`More about ${words}?`)], run);
    await memory.add(`Enough about ${words}!`, ALICE);
    await memory.add("I drive a Skoda.", run);
    await memory.add("A note", { ...run, infer: false });
    const id = await idOf(words);
    const filters = [undefined, { run_id: "r1" }, { topic: "life" }];
    const others = (await Promise.all(filters.map(all))).map((items) => items.filter((item) => item.id !== id));
    assert.notDeepEqual(await holders(words), []);

    script.status = 401;
    const asked = calls.length;
    await memory.delete(id);
    assert.deepEqual(await holders(words), []);
    assert.deepEqual([await Promise.all(filters.map(all)), calls.length], [others, asked]);

    const copy = await openOwn(t, { embedder: false });
    assert.equal((await copy.import(await exported())).skipped, 0);
    const facts = texts({ results: others[0] }).filter((memory) => memory !== "A note");
    assert.deepEqual(await listed(copy, { kinds: ["fact"] }), facts);
    assert.equal((await copy.stats()).pending.llm, 0);

    for (const item of others[0]) await memory.delete(item.id);
    assert.doesNotMatch(await exported(), /"type":"(message|fact)"/);
  });
}

test("a fact that was said twice, edited and summed up goes with every saying and summary", async (t) => {
  const { memory, script, own, all, idOf, holders } = await start(t);
  script.summarize = () => "They spoke of zolpidem.";
  const run = { ...ALICE, runId: "r1" };
  await memory.add("I take zolpidem, and I keep bees.", run);
  await memory.add("Still on zolpidem.", { ...ALICE, runId: "r2" });
  await memory.add(
    Array.from({ length: 45 }, (_, n) => user(`Line ${n}`)),
    run,
  );
  await memory.add("I drive a Skoda.", run);
  assert.notDeepEqual(await listed(await own(), { kinds: ["summary"] }), []);
  const id = await idOf("zolpidem");
  const others = (await all()).filter((item) => item.id !== id);

  script.status = 401;
  await memory.update(id, "User takes a sleeping pill");
  await memory.delete(id);
  assert.deepEqual([await holders("zolpidem"), await all()], [[], others]);
});

test("a fact whose message lost its words outlasts a rebuild, and the app's own messages stay", async (t) => {
  const { memory, llm, own, all, idOf } = await start(t);
  const { baseURL: baseUrl, model } = llm.config;
  await (await own()).add("Written by the app", { at: "2024-01-01" });
  await memory.add("I take zolpidem, and I keep bees.", ALICE);
  await memory.delete(await idOf("zolpidem"));
  const [before, native] = [await all(), await own({ llm: { baseUrl, model } })];
  await native.rebuildFacts();
  await native.flush();
  assert.deepEqual([await all(), texts({ results: before })], [before, ["User keeps bees"]]);
  assert.ok((await listed(native)).includes("Written by the app"));
});

test("deleteAll of a run leaves the memories that the LLM wrote after seeing it", async (t) => {
  const { memory, script, calls, llm, own, all, holders } = await start(t);
  // Messages that wait together are read in one call, whatever their runs.
  const { baseURL: baseUrl, model } = llm.config;
  const native = await own({ llm: { baseUrl, model } });
  await native.add("I play the oboe.", { conversation: "r1" });
  await native.add("I drive a Skoda.", { conversation: "r2" });
  await native.flush();
  await native.close();
  const [kept, asked] = [await all({ run_id: "r2" }), calls.length];
  script.status = 401;
  await memory.deleteAll({ ...ALICE, runId: "r1" });
  assert.deepEqual([await all(), await holders("oboe"), calls.length, kept.length], [kept, [], asked, 1]);
});

test("a blank id or an ignored option never widens a call", async (t) => {
  const memory = open(t);
  const [{ id }] = (await memory.add("Hers", { ...ALICE, agentId: "coach", runId: "r1" })).results;
  await memory.add("His", { userId: "bob", agentId: "coach" });
  const calls = [undefined, null].flatMap((blank) => [
    () => memory.deleteAll({ userId: blank, agentId: "coach" }),
    () => memory.deleteAll({ ...ALICE, runId: blank }),
    () => memory.deleteAll({ user_id: blank, agentId: "coach" }),
    () => memory.getAll({ userId: blank, agentId: "coach" }),
    () => memory.getAll({ filters: { user_id: blank, agent_id: "coach" } }),
    () => memory.search("His", { agentId: "coach", filters: { user_id: blank } }),
    () => memory.search("His", { filters: { AND: [{ user_id: blank }, { agent_id: "coach" }] } }),
    () => memory.getAll({ filters: { agent_id: "coach", OR: [{ user_id: blank }, { run_id: "r9" }] } }),
    () => memory.add("Whose?", { userId: blank, agentId: "coach" }),
  ]);
  calls.push(
    () => memory.getAll({ filters: { AND: [{}, { agent_id: "coach" }] } }),
    () => memory.reset(ALICE),
    () => memory.get(id, { userId: "bob" }),
    () => memory.delete(id, { userId: "bob" }),
  );
  for (const call of calls) await assert.rejects(call, { code: "invalid_argument" }, String(call));
  assert.deepEqual(texts(await memory.getAll({ agentId: "coach" })).toSorted(), ["Hers", "His"]);
  assert.deepEqual(texts(await memory.getAll({ filters: { user_id: "alice", run_id: undefined } })), ["Hers"]);
});
