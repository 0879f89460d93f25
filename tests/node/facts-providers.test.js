// Each way of reaching a model, and what happens when it cannot be reached.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BEES, facts, LEEDS, PORTO, say, story, until, withLlm } from "../support/facts.js";
import { holdNextCall, scriptedFunction } from "../support/llm.js";
import { filesHolding, open, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

async function followsTheMove(memory) {
  await say(memory, LEEDS);
  await say(memory, PORTO);
  assert.deepEqual(await facts(memory), [PORTO.fact]);
}

for (const provider of ["openai", "anthropic"]) {
  test(`${provider}'s protocol carries both prompts, the key and the count of tokens`, async (t) => {
    const { llm, memory } = await withLlm(t, story(), { llm: { provider, extraBody: { top_p: 0.5 } } });
    await followsTheMove(memory);
    const [{ headers, body }] = llm.calls;
    const keys = provider === "openai" ? ["Bearer test-key", undefined] : [undefined, "test-key"];
    assert.deepEqual([headers.authorization, headers["x-api-key"]], keys);
    assert.deepEqual([body.top_p, body.temperature, body.tool_choice], [0.5, undefined, undefined]);
    assert.deepEqual((await memory.stats()).llm, { calls: 3, inputTokens: 300, outputTokens: 60 });
  });
}

test("an app's function is a model, alone or with settings", async (t) => {
  await followsTheMove(await open(t, { embedder: false, llm: scriptedFunction(story()) }));

  const requests = [];
  const complete = (request) => (requests.push(request), scriptedFunction(story())(request));
  const memory = await open(t, { embedder: false, llm: { complete, instructions: "Mind the bees.", batchSize: 1 } });
  await memory.add(BEES.said);
  await until(async () => (await facts(memory)).length > 0);
  assert.match(requests[0].messages[0].content, /Mind the bees/);
  assert.ok(requests[0].schema.properties.facts && requests[0].maxTokens > 0);
});

test("a function's settings are checked like an endpoint's", async (t) => {
  const complete = () => "";
  await refused(open(t, { llm: { complete: "gpt" } }), "invalid_argument", /llm\.complete/);
  await refused(open(t, { llm: { complete, apiKey: "key" } }), "invalid_argument", /llm\.apiKey/);
  await refused(open(t, { llm: { complete, batchsize: 1 } }), "invalid_argument", /batchsize/);
});

test("no call is made before the time that Retry-After names", async (t) => {
  const script = story();
  script.intercept = () => (delete script.intercept, { status: 429, headers: { "retry-after": "2" } });
  const { llm, memory } = await withLlm(t, script);
  await say(memory, BEES);
  assert.deepEqual([await facts(memory), llm.calls.length], [[BEES.fact], 2]);
  assert.ok(llm.calls[1].at - llm.calls[0].at >= 2000);
});

test("a call that outlasts timeoutMs is given up and made again", async (t) => {
  const script = story();
  holdNextCall(script);
  const { llm, memory } = await withLlm(t, script, { llm: { timeoutMs: 1000 } });
  await say(memory, BEES);
  assert.deepEqual(await facts(memory), [BEES.fact]);
  assert.ok(llm.calls.length >= 2);
});

test("work waits while the endpoint is away, and goes on by itself when it is back", async (t) => {
  const script = { ...story(), intercept: () => ({ hangUp: true }) };
  const { memory } = await withLlm(t, script, { llm: { quietMs: 0 } });
  await memory.add(BEES.said);
  await refused(memory.flush(), "llm_failed");
  const { pending, failed, llm } = await memory.stats();
  assert.deepEqual([pending.llm, failed, llm.calls], [1, 0, 0]);
  delete script.intercept;
  await until(async () => (await facts(memory)).length > 0);
  assert.deepEqual((await memory.stats()).errors, []);
});

test("jobs resume once a stale key is fresh, and no key is in any file, error or event", async (t) => {
  const [stale, fresh] = ["sk-stale-0123456789", "sk-fresh-0123456789"];
  let key = stale;
  const refusal = (authorization) => ({ status: 401, body: { error: { message: `Bad key: ${authorization}` } } });
  const intercept = ({ authorization }) => (authorization.endsWith(fresh) ? undefined : refusal(authorization));
  const path = temporaryFolder();
  const options = { storage: { path }, llm: { apiKey: async () => key, quietMs: 0 } };
  const { memory } = await withLlm(t, { ...story(), intercept }, options);
  const told = [];
  for (const type of ["change", "progress", "error"]) memory.on(type, (event) => told.push(event.stack ?? event));

  await memory.add(BEES.said);
  await refused(memory.flush(), "llm_unauthorized", /^(?!.*sk-stale)/s);
  told.push(await memory.stats(), await memory.failed());
  key = fresh;
  await until(async () => (await facts(memory)).length > 0);
  assert.match(JSON.stringify(told), /MemoryError/);
  assert.doesNotMatch(JSON.stringify(told), /0123456789/);
  assert.deepEqual(filesHolding(path, "0123456789"), []);
});

test("one bad job goes to the failed list while the others are done, and can be retried", async (t) => {
  const script = story();
  script.intercept = ({ task }) =>
    task.messages?.some(({ text }) => text === LEEDS.said) && { content: "I would rather not." };
  const storage = { path: temporaryFolder() };
  const { memory, options } = await withLlm(t, script, { storage });
  const { ids } = await memory.add(LEEDS.said, { conversation: "home" });
  await memory.add(BEES.said, { conversation: "garden" });
  await refused(memory.flush(), "llm_failed");
  assert.deepEqual(await facts(memory), [BEES.fact]);
  await memory.close();

  const reopened = await open(t, options);
  const [{ job, records, error }, ...others] = await reopened.failed();
  assert.deepEqual([job, records, error.code, others], ["extract", ids, "llm_failed", []]);
  delete script.intercept;
  assert.deepEqual(await reopened.retry(), { jobs: 1 });
  await reopened.flush();
  assert.deepEqual([await facts(reopened), await reopened.failed()], [[BEES.fact, LEEDS.fact], []]);
});

test("a message that always makes the server fail does not hold up those behind it", async (t) => {
  const intercept = ({ task }) => task.messages?.some(({ text }) => text === LEEDS.said) && { status: 500 };
  const { memory } = await withLlm(t, { ...story(), intercept }, { llm: { batchSize: 1 } });
  await memory.add(LEEDS.said, { conversation: "home" });
  await memory.add(BEES.said, { conversation: "garden" });
  await until(async () => (await facts(memory)).length > 0);
  assert.deepEqual(await facts(memory), [BEES.fact]);
});

test("a fact whose verdict cannot be had waits in the failed list, and is decided on retry", async (t) => {
  const script = { ...story(), intercept: ({ kind }) => kind === "arbitration" && { content: "No idea." } };
  const { memory } = await withLlm(t, script);
  await say(memory, LEEDS);
  await refused(() => say(memory, PORTO), "llm_failed");
  assert.equal((await memory.failed())[0].job, "arbitrate");
  assert.ok((await facts(memory)).includes(LEEDS.fact));
  delete script.intercept;
  await memory.retry();
  await memory.flush();
  assert.deepEqual(await facts(memory), [PORTO.fact]);
});
