// The LLM relay, between the real `openai` client and a scripted endpoint.
import assert from "node:assert/strict";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { after, beforeEach, test } from "node:test";
import OpenAI from "openai";
import { assertFailure, post, PREFIX, tokenFor, useWorker } from "../support/http-api.js";
import { factsFrom, scriptedLlm } from "../support/llm.js";
import { listed, open } from "../support/memory.js";
import { listen } from "../support/server.js";
import { startWorker } from "../support/workerd.js";

const KEY = "sk-upstream-0123456789-wxyz";
const BUDGET = 3500;
/** With its prompt a call reserves a little more, so three fit in the budget and four do not. */
const LONGEST = 1000;
const messages = [{ role: "user", content: "Hello" }];

const reply = (response, status, body, headers) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
const delta = (content) => event({ choices: [{ index: 0, delta: { content } }] });
const startStream = (response) =>
  response.writeHead(200, { "content-type": "text/event-stream" }).write(delta("Good "));
const endStream = (response, tokens) =>
  response.end(`${delta("day")}${event({ choices: [], usage: { total_tokens: tokens } })}data: [DONE]\n\n`);

const costing = (tokens) => (response, body) => {
  if (body.stream) return (startStream(response), endStream(response, tokens));
  const choices = [{ index: 0, message: { role: "assistant", content: "Good day" } }];
  reply(response, 200, { choices, usage: { total_tokens: tokens } }, { "openai-organization": "the-owner" });
};

let calls, answer;
beforeEach(() => void ([calls, answer] = [[], costing(10)]));
const upstream = await listen(async (request, response) => {
  const body = await json(request);
  calls.push({ body, headers: request.headers, path: request.url });
  answer(response, body);
});
after(() => upstream.close());

const settings = (baseUrl) => ({
  PURRSIST_RELAY_MODEL: "the-model",
  PURRSIST_RELAY_BASE_URL: baseUrl,
  PURRSIST_RELAY_API_KEY: KEY,
});
const worker = useWorker(() => ({
  vars: {
    ...settings(`${upstream.url}/v1/`),
    PURRSIST_RELAY_TOKENS_PER_DAY: `${BUDGET}`,
    PURRSIST_RELAY_MAX_TOKENS: `${LONGEST}`,
  },
}));

function chatAs(user) {
  const client = new OpenAI({ baseURL: `${worker.url}${PREFIX}/llm`, apiKey: () => tokenFor(user), maxRetries: 0 });
  return (body, options) => client.chat.completions.create({ model: "any", messages, ...body }, options);
}
const ask = async (user, body, query = "") =>
  post(worker, `llm/chat/completions${query}`, await tokenFor(user), { messages, ...body });
const capped = { status: 429, code: "llm_capped" };

async function chunksOf(stream) {
  const chunks = [];
  for await (const chunk of await stream) chunks.push(chunk);
  return chunks;
}

test("the LLM gets the Worker's model, key and length, whatever the caller asks for", async () => {
  const chat = chatAs("plain");
  const asked = chat({ model: "the-dearest", max_completion_tokens: 1e6, temperature: 0.5, user: "someone" });
  const { data, response } = await asked.withResponse();
  assert.equal(data.choices[0].message.content, "Good day");
  assert.equal(response.headers.get("openai-organization"), null);
  const [{ body, headers, path }] = calls;
  assert.deepEqual(body, { model: "the-model", messages, temperature: 0.5, max_tokens: LONGEST });
  assert.deepEqual([path, headers.authorization], ["/v1/chat/completions", `Bearer ${KEY}`]);
  assert.deepEqual(
    Object.keys(headers).filter((name) => name.startsWith("x-")),
    [],
  );
});

test("a stream reaches the caller before it ends, and has usage only when asked", async () => {
  const chat = chatAs("streaming");
  assert.equal(
    (await chunksOf(chat({ stream: true, stream_options: { include_usage: true } }))).at(-1).usage.total_tokens,
    10,
  );

  let held;
  answer = (response) => startStream((held = response));
  let text = "";
  for await (const chunk of await chat({ stream: true })) {
    text += chunk.choices[0].delta.content;
    if (!held.writableEnded) endStream(held, 10);
  }
  assert.equal(text, "Good day");
});

test("a caller cannot choose an address, or anything whose cost its size does not bound", async () => {
  const elsewhere = `${upstream.url}/elsewhere`;
  for (const body of [
    { base_url: elsewhere },
    { models: ["the-dearest"] },
    { n: 8 },
    { max_tokens: -1 },
    { stream: "yes" },
    { tools: [{ type: "web_search" }] },
    { messages: [{ role: "user", content: [{ type: "image_url", image_url: { url: elsewhere } }] }] },
    { messages: [null] },
    { messages: [] },
  ]) {
    assertFailure(await ask("picky", body), 400, "invalid_argument");
  }
  assertFailure(await ask("picky", { messages: [{ role: "user", content: "猫".repeat(900) }] }), 413, "limit_exceeded");
  assertFailure(await ask("picky", {}, "?user=plain"), 403, "forbidden");
  assertFailure(await ask("picky", {}, `?baseUrl=${elsewhere}`), 400, "invalid_argument", /baseUrl/);
  assertFailure(await post(worker, "llm/chat/completions", undefined, { messages }), 401, "unauthorized");
  assert.deepEqual(calls, []);

  answer = (response) => response.writeHead(307, { location: elsewhere }).end();
  assertFailure(await ask("picky", {}), 502, "llm_failed");
  assert.deepEqual(
    calls.map(({ path }) => path),
    ["/v1/chat/completions"],
  );
});

test("calls are charged what they cost, to their own user, until the budget is gone", async () => {
  answer = costing(500);
  const chat = chatAs("chatty");
  // The sixth finds 1,000 left, which is less than it could cost.
  for (let i = 0; i < 5; i++) await (i % 2 ? chat() : chunksOf(chat({ stream: true })));
  const refusal = await ask("chatty");
  assertFailure(refusal, 429, "llm_capped", /3500/);
  assert.equal(refusal.headers.get("retry-after"), "900");
  await post(worker, "deleteUser", worker.secret, { user: "chatty" });
  await assert.rejects(chat(), capped);
  await chat({ max_tokens: 600 });
  assert.equal((await ask("quiet")).status, 200);
});

test("calls side by side cannot overspend", async () => {
  const held = [];
  let refusals = 0;
  const releaseWhenAllAreIn = () => held.length + refusals === 12 && held.forEach((finish) => finish());
  answer = (...call) => (held.push(() => costing(10)(...call)), releaseWhenAllAreIn());
  const chat = chatAs("parallel");
  const attempt = () =>
    chat().then(
      () => "answered",
      ({ code }) => (refusals++, releaseWhenAllAreIn(), code),
    );
  const outcomes = await Promise.all(Array.from({ length: 12 }, attempt));
  assert.deepEqual(outcomes.toSorted(), [...Array(3).fill("answered"), ...Array(9).fill("llm_capped")]);
  answer = costing(10);
  await chat();
});

test("an aborted call stays paid for, and an aborted stream stops the LLM", async () => {
  const chat = chatAs("impatient");
  for (let i = 0; i < 2; i++) {
    let stopped;
    answer = (response) => {
      startStream(response);
      // A running total, which is not the call's cost.
      const writing = setInterval(
        () => response.write(event({ choices: [{ delta: {} }], usage: { total_tokens: 1 } })),
        10,
      );
      stopped = once(response, "close").finally(() => clearInterval(writing));
    };
    for await (const chunk of await chat({ stream: true })) if (chunk.usage) break;
    await stopped;
  }
  const controller = new AbortController();
  answer = () => controller.abort();
  await assert.rejects(chat({}, { signal: controller.signal }), OpenAI.APIUserAbortError);
  answer = costing(10);
  await assert.rejects(chat(), capped);
});

test("no failure of the LLM shows its key, and a refused call costs nothing", async () => {
  const message = `Incorrect key ${KEY}, also known as sk-upstr***wxyz. The context length is 8192.`;
  const seen = [];
  for (const [status, expected, code] of [
    [400, 400, "invalid_argument"],
    [401, 502, "llm_unauthorized"],
    [429, 502, "llm_failed"],
    [500, 502, "llm_failed"],
    [200, 502, "llm_failed"],
  ]) {
    answer = (response) => reply(response, status, { error: { message } }, { "x-key": KEY });
    const failure = await ask("unlucky");
    assertFailure(failure, expected, code, status === 400 ? /context length is 8192/ : undefined);
    seen.push(failure.text, ...failure.headers.values());
  }
  const chat = chatAs("unlucky");
  for (const ending of [event({ error: { message } }), ""]) {
    answer = (response) => (startStream(response), response.end(ending));
    await assert.rejects(
      chunksOf(chat({ stream: true })),
      (error) => (seen.push(error.message), error.code === "llm_failed"),
    );
  }
  assert.doesNotMatch(seen.join(), /sk-up|wxyz/);
});

test("a server that wants max_completion_tokens gets it", async () => {
  const complaint = { error: { message: "'max_tokens' is not supported. Use 'max_completion_tokens' instead." } };
  answer = (response, body) => (body.max_tokens ? reply(response, 400, complaint) : costing(10)(response, body));
  assert.equal((await ask("modern", { max_tokens: 50 })).status, 200);
  assert.equal(calls[1].body.max_completion_tokens, 50);
});

test("a local memory extracts facts through the relay with a token function, and no key", async (t) => {
  const said = "I moved to Chengdu last month";
  const llm = await scriptedLlm({
    extract: factsFrom({ [said]: "Moved to Chengdu" }),
    intercept: ({ body }) =>
      body.response_format?.type === "json_schema" && {
        status: 400,
        body: { error: { message: "No json_schema here" } },
      },
  });
  const relay = await startWorker({ vars: settings(llm.settings.baseUrl) });
  t.after(() => Promise.all([relay.stop(), llm.close()]));
  const memory = await open(t, {
    embedder: false,
    llm: { baseUrl: `${relay.url}${PREFIX}/llm`, model: "relay", apiKey: () => tokenFor("local") },
  });
  await memory.add(said);
  await memory.flush();
  assert.deepEqual(await listed(memory, { kinds: ["fact"] }), ["Moved to Chengdu"]);
  assert.deepEqual([llm.calls[0].model, llm.calls[0].authorization], ["the-model", `Bearer ${KEY}`]);
});
