// `purrsist/mem0`: one script on it and on the real `mem0ai/oss`, and then what only this class promises.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { listUsers, MemoryStore, openMemory } from "purrsist";
import { Memory } from "purrsist/mem0";
import { tsImport } from "tsx/esm/api";
import { BEES, LEEDS, PORTO, story } from "../support/facts.js";
import { factsFrom } from "../support/llm.js";
import { ALICE, endpoint, events, mem0Endpoint, open, texts, wordVector } from "../support/mem0.js";
import { run } from "../support/process.js";
import { modelFolder, root, temporaryFolder } from "../support/setup.js";

const isTime = (value) => typeof value === "string" && new Date(value).toJSON() === value;

/** Every key and value, but for those that no two runs share. Of those it keeps the form. */
function comparable(key, value) {
  if (key === "id" || key === "memory_id") return `a ${typeof value}`;
  if (key === "hash" && /^[\da-f]{32}$/.test(value)) return "a hash";
  if (key === "score" && value > 0 && value <= 1) return "a score";
  return isTime(value) ? "a time" : value;
}

test("one script gives the same results on mem0ai/oss and on purrsist/mem0, and ends by itself", async (t) => {
  const { javaScriptClients, nodeForMem0 } = await tsImport("../../scripts/clients.ts", import.meta.url);
  const facts = { "I keep bees on the roof.": "The user keeps bees on the roof." };
  const [mem0, ours] = [await mem0Endpoint(t, facts), await endpoint(t, { extract: factsFrom(facts) })];

  async function script(node, module, llm) {
    const cwd = temporaryFolder();
    const vectorStore = { provider: "memory", config: { collectionName: "test", dbPath: join(cwd, "vectors.db") } };
    const config = { llm, embedder: mem0.setting, vectorStore, historyDbPath: join(cwd, "history.db") };
    const env = { ...process.env, MEM0_TELEMETRY: "false", MEM0_DIR: cwd, no_proxy: "*" };
    const args = [join(root, "tests/clients/mem0-script.js"), module, JSON.stringify(config)];
    return JSON.parse((await run(node, args, { cwd, env })).trim().split("\n").at(-1), comparable);
  }
  const library = pathToFileURL(join(await javaScriptClients(), "node_modules/mem0ai-v3/dist/oss/index.mjs"));
  const expected = await script(await nodeForMem0(), library.href, mem0.setting);
  const actual = await script(process.execPath, import.meta.resolve("purrsist/mem0"), ours.llm);

  assert.deepEqual(texts(expected.search), Object.values(facts));
  assert.equal(Object.values(expected).filter((result) => result?.threw).length, 8);
  assert.deepEqual(Object.keys(actual), Object.keys(expected));
  for (const step of Object.keys(expected)) assert.deepEqual({ [step]: actual[step] }, { [step]: expected[step] });
});

test("with no LLM, the built-in model finds a message by its meaning, in version 2's forms too", async (t) => {
  const memory = open(t, { purrsist: { embedder: { path: modelFolder } } });
  const said = ["I am allergic to peanuts", "My bicycle is green"];
  for (const text of said) assert.deepEqual(events(await memory.add(text, ALICE)), [["ADD", text]]);
  assert.deepEqual(texts(await memory.search("Which foods are dangerous?", { ...ALICE, limit: 1 })), [said[0]]);
  assert.deepEqual(texts(await memory.getAll({ ...ALICE, limit: 5 })), said);
});

test("a fact that ends another is reported with it, through Anthropic's protocol", async (t) => {
  const { llm, calls } = await endpoint(t, story(), "anthropic", { temperature: 0.3 });
  const memory = open(t, { llm, customInstructions: "Note where people live." });
  const [{ id }] = (await memory.add(LEEDS.said, ALICE)).results;
  assert.deepEqual(events(await memory.add(PORTO.said, ALICE)), [
    ["ADD", PORTO.fact],
    ["DELETE", LEEDS.fact],
  ]);
  assert.deepEqual([texts(await memory.getAll(ALICE)), await memory.get(id)], [[PORTO.fact], null]);
  const rows = (await memory.history(id)).map((row) => [row.action, row.previous_value, row.is_deleted]);
  assert.deepEqual(rows, [
    ["DELETE", LEEDS.fact, 1],
    ["ADD", null, 0],
  ]);
  assert.deepEqual([calls[0].headers["x-api-key"], calls[0].body.temperature], ["test-key", 0.3]);
  assert.match(calls[0].prompt, /Note where people live/);
  await memory.delete((await memory.getAll(ALICE)).results[0].id);
  assert.deepEqual(texts(await memory.getAll(ALICE)), [LEEDS.fact]);
});

test("adds at once each report their own facts, and deleting one leaves the other", async (t) => {
  const memory = open(t, { llm: (await endpoint(t, story())).llm });
  const added = await Promise.all([LEEDS, BEES].map(({ said }) => memory.add(said, ALICE)));
  assert.deepEqual(added.map(texts), [[LEEDS.fact], [BEES.fact]]);
  await memory.delete(added[0].results[0].id);
  assert.deepEqual(texts(await memory.getAll(ALICE)), [BEES.fact]);
  assert.equal((await memory.get(added[1].results[0].id)).memory, BEES.fact);
});

test("a fact that two runs state is one memory, which both find and which outlasts either", async (t) => {
  const memory = open(t, { llm: (await endpoint(t, story())).llm });
  const say = (runId) => memory.add(BEES.said, { ...ALICE, runId, metadata: { from: runId } });
  assert.deepEqual([texts(await say("r1")), texts(await say("r2"))], [[BEES.fact], []]);
  const found = async (filters) =>
    (await memory.getAll({ ...ALICE, filters })).results.map(({ run_id, metadata }) => [run_id, metadata.from]);
  for (const filters of [{ run_id: "r2" }, { from: { ne: "r1" } }])
    assert.deepEqual(await found(filters), [["r1", "r1"]]);
  await memory.deleteAll({ ...ALICE, runId: "r1" });
  assert.deepEqual(await found({}), [["r2", "r2"]]);
});

test("when the LLM fails, add rejects and keeps nothing, and can be tried again", async (t) => {
  const script = { ...story(), status: 401 };
  const memory = open(t, { llm: (await endpoint(t, script)).llm });
  await assert.rejects(memory.add(BEES.said, ALICE), { code: "llm_unauthorized" });
  Object.assign(script, { status: undefined, intercept: () => ({ content: "No JSON here" }) });
  await assert.rejects(memory.add(BEES.said, ALICE), { code: "llm_failed" });
  delete script.intercept;
  assert.deepEqual(events(await memory.add(BEES.said, ALICE)), [["ADD", BEES.fact]]);
});

test("Ollama's settings and LangChain's objects reach their models", async (t) => {
  const [server, { llm }] = [await mem0Endpoint(t), await endpoint(t, story())];
  const ollama = open(t, {
    llm: { provider: "ollama", config: { url: new URL(llm.config.baseURL).origin } },
    embedder: { provider: "ollama", config: { url: server.url } },
  });
  assert.deepEqual(texts(await ollama.add(BEES.said, ALICE)), [BEES.fact]);
  assert.deepEqual(new Set(server.paths), new Set(["/v1/embeddings"]));

  const embedded = [];
  const embedDocuments = async (given) => given.map((text) => embedded.push(text) && wordVector(text));
  const invoke = async () => ({ content: JSON.stringify({ facts: [{ text: BEES.fact, sources: [1] }] }) });
  const langChain = open(t, {
    llm: { provider: "langchain", config: { model: { invoke } } },
    embedder: { provider: "langchain", config: { model: { embedDocuments } } },
  });
  assert.deepEqual(texts(await langChain.add(BEES.said, ALICE)), [BEES.fact]);
  assert.ok(embedded.includes(BEES.fact));
});

test("messages are taken as providers return them", async (t) => {
  const call = { id: "c1", type: "function", function: { name: "weather", arguments: '{"city":"Tromso"}' } };
  const chat = [
    { role: "user", content: BEES.said, id: "1", timestamp: 1, createdAt: new Date() },
    { role: "assistant", content: null, refusal: null, tool_calls: [call] },
    { role: "tool", tool_call_id: "c1", content: "Sleet" },
    { role: "assistant", id: "1", metadata: { mem0_verbatim: false }, parts: [{ type: "text", text: "Take a coat" }] },
    { type: "function_call", id: "fc1", call_id: "c2", name: "ferries", arguments: '{"to":"Senja"}' },
    { role: "assistant", content: null },
  ];
  const verbatim = open(t);
  assert.equal((await verbatim.add(chat, ALICE)).results.length, 5);
  for (const word of ["Tromso", "Sleet", "coat", "Senja"]) {
    assert.match(texts(await verbatim.search(word, ALICE))[0], new RegExp(word));
  }
  const inferring = open(t, { llm: (await endpoint(t, story())).llm });
  assert.deepEqual(texts(await inferring.add(chat, ALICE)), [BEES.fact]);
  assert.deepEqual(texts(await inferring.add([chat[1]], ALICE)), []);
});

test("reset and ids reach only their own collection", async (t) => {
  const storage = new MemoryStore();
  const native = await openMemory({ user: "alice", storage, embedder: false });
  t.after(() => native.close());
  await native.add("Made by openMemory");
  const [first, twin, other] = ["a", "a", "a:b"].map((collectionName) =>
    open(t, { vectorStore: { provider: "memory", config: { collectionName } }, purrsist: { storage } }),
  );
  await twin.add("In the first", ALICE);
  const [{ id }] = (await other.add("In the other", ALICE)).results;
  assert.equal(await first.get(id), null);
  await first.reset();
  assert.deepEqual(await listUsers({ storage }), ["alice", "mem0:a%3Ab:alice"]);
  assert.deepEqual(texts(await twin.getAll(ALICE)), []);
  assert.deepEqual(texts(await other.getAll(ALICE)), ["In the other"]);
  assert.equal((await native.list()).items.length, 1);
});

test("many users at once keep few files open", { skip: process.platform !== "linux" }, async (t) => {
  const memory = open(t, { purrsist: { storage: { path: temporaryFolder() } } });
  const users = Array.from({ length: 50 }, (_, n) => `user-${n}`);
  const openFiles = () => readdirSync("/proc/self/fd").length;
  const start = openFiles();
  await memory.add("One", { userId: users[0] });
  const each = openFiles() - start;
  await Promise.all(users.map((userId) => memory.add(`I am ${userId}`, { userId, agentId: "a" })));
  assert.ok(each > 0 && openFiles() - start <= 33 * each, `${openFiles() - start} files, ${each} for one user`);
  assert.deepEqual(texts(await memory.getAll({ agentId: "a" })).toSorted(), users.map((id) => `I am ${id}`).toSorted());
});

test("settings and options that cannot be honoured are refused by name", async (t) => {
  for (const [config, code, message] of [
    [{ vectorStore: { provider: "qdrant", config: {} } }, "unsupported", /qdrant/],
    [{ graphStore: { provider: "neo4j" } }, "unsupported", /graphStore/],
    [{ reranker: { provider: "cohere" } }, "unsupported", /reranker/],
    [{ historyStore: { provider: "supabase" } }, "unsupported", /supabase/],
    [{ llm: { provider: "aws_bedrock", config: {} } }, "unsupported", /aws_bedrock/],
    [{ embedder: { provider: "fastembed", config: {} } }, "unsupported", /fastembed/],
    [{ llm: { provider: "openai", config: { modle: "x" } } }, "invalid_argument", /modle/],
    [{ customInstructions: "Only food." }, "invalid_argument", /customInstructions/],
    [{ lm: {} }, "invalid_argument", /"lm"/],
  ]) {
    assert.throws(() => new Memory(config), { name: "MemoryError", code, message });
  }
  const memory = open(t);
  await memory.add("Kept", ALICE);
  const circle = { user_id: "alice", AND: [] };
  circle.AND.push(circle);
  await assert.rejects(memory.getAll({ filters: circle }), { code: "limit_exceeded" });
  await assert.rejects(memory.getAll({ filters: { user_id: "*" } }), { code: "unsupported" });
  await assert.rejects(memory.deleteAll({ ...ALICE, agent_id: "coach" }), { message: /agent_id/ });
  await assert.rejects(memory.add("Lost", { userId: " " }), { code: "invalid_argument" });
  assert.deepEqual(texts(await memory.getAll(ALICE)), ["Kept"]);
  await memory.close();
  await assert.rejects(memory.getAll(ALICE), { code: "closed" });
});
