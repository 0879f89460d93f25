// Telling an endpoint's trouble from a prompt's, and giving a model that thinks the room that it needs.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { BEES, facts, LEEDS, PORTO, say, story, until, withLlm } from "../support/facts.js";
import { scriptedFunction } from "../support/llm.js";
import { open, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const chatter = (count) => Array.from({ length: count }, (_, n) => ({ content: `Small talk, part ${n}` }));
const holds = ({ task }, text) => task.messages?.some((message) => message.text.includes(text));
const complaint = (status, message) => ({ status, body: { error: { message } } });

const OUTAGES = {
  "a 400 about a spent budget": complaint(400, "You have reached your specified workspace usage limits."),
  "a 400 in another language": complaint(400, "该模型已下线"),
  "a 400 that sounds like the prompt's fault": complaint(400, "Flagged by moderation: context length exceeded"),
  "a 422 with no reason": { status: 422, body: {} },
  "an error inside a 200": complaint(200, "This deployment is paused"),
  "a notice in the model's place": { content: "Your plan has run out. Visit the dashboard." },
};

describe("an endpoint that answers every prompt alike", { concurrency: true }, () => {
  for (const [name, answer] of Object.entries(OUTAGES)) {
    test(`with ${name} is waited for, and no job is lost`, async (t) => {
      const script = { ...story(), intercept: () => answer };
      const { llm, memory } = await withLlm(t, script, { llm: { quietMs: 0 } });
      await memory.add([{ content: BEES.said }, ...chatter(60), { content: LEEDS.said }]);
      await refused(memory.flush(), "llm_failed");
      const { pending, failed, errors } = await memory.stats();
      assert.deepEqual([pending.llm, failed, errors.map(({ code }) => code)], [62, 0, ["llm_failed"]]);
      assert.ok(llm.calls.length <= 15, `${llm.calls.length} calls`);

      delete script.intercept;
      await until(async () => (await facts(memory)).length === 2);
      assert.deepEqual([await memory.failed(), (await memory.stats()).errors], [[], []]);
      assert.equal(llm.calls.at(-1).body.response_format.type, "json_schema");
    });
  }

  test("is sent none of the user's words while it fails, and one that throws says why", async (t) => {
    let [works, prompts] = [false, []];
    const complete = (request) => {
      prompts.push(request.messages.at(-1).content);
      if (works) return scriptedFunction(story())(request);
      throw new Error("Guthaben aufgebraucht");
    };
    const memory = await open(t, { embedder: false, llm: complete });
    await memory.add(BEES.said);
    await assert.rejects(memory.flush(), { code: "llm_failed", cause: "Guthaben aufgebraucht" });
    prompts = [];
    await refused(memory.flush(), "llm_failed");
    assert.deepEqual([prompts.length, prompts[0].includes("bees")], [1, false]);
    works = true;
    await memory.flush();
    assert.deepEqual([await facts(memory), await memory.failed()], [[BEES.fact], []]);
  });
});

describe("one message that the endpoint will not take", { concurrency: true }, () => {
  const REFUSALS = {
    "a 400 that sounds like the account's fault": complaint(400, "Invalid model: credit balance, billing_error"),
    "a 403": complaint(403, "No."),
    "a 500": complaint(500, "Internal error"),
    "a reply in prose": { content: "I would rather not." },
  };
  for (const [name, answer] of Object.entries(REFUSALS)) {
    test(`with ${name} is given up alone, and the rest of its batch is read`, async (t) => {
      const script = { ...story(), intercept: (call) => holds(call, "forbidden") && answer };
      const { memory } = await withLlm(t, script);
      const ids = [];
      for (const [n, text] of [BEES.said, "A forbidden word", LEEDS.said].entries()) {
        ids.push(...(await memory.add(text, { conversation: `${n}` })).ids);
      }
      await refused(memory.flush(), "llm_failed");
      assert.deepEqual(await facts(memory), [BEES.fact, LEEDS.fact]);
      assert.deepEqual(
        (await memory.failed()).flatMap(({ records }) => records),
        [ids[1]],
      );
    });
  }
});

for (const role of ["user", "assistant"]) {
  test(`a flagged message of the ${role}'s costs those after it no facts`, async (t) => {
    const intercept = (call) => holds(call, "forbidden") && complaint(400, "Flagged");
    const { memory } = await withLlm(t, { ...story(), intercept });
    const said = [{ role, content: "A forbidden word" }, { content: BEES.said }, { content: LEEDS.said }];
    await say(memory, { said }).catch(({ code }) => assert.equal(code, "llm_failed"));
    assert.deepEqual(await facts(memory), [BEES.fact, LEEDS.fact]);
    assert.equal((await memory.failed()).length, role === "user" ? 1 : 0);
  });
}

test("a context that is too small gets smaller batches, whatever its error says", async (t) => {
  const intercept = ({ task }) => task.messages?.length > 8 && complaint(400, "Eingabe zu lang");
  const { memory } = await withLlm(t, { ...story(), intercept });
  await say(memory, { said: [...chatter(30), { content: BEES.said }] });
  assert.deepEqual([await facts(memory), await memory.failed()], [[BEES.fact], []]);
});

/** A model whose thoughts count against the reply's length. `shown` is what the server lets through of them. */
const thinker = (tokens, shown) => (call, content) => {
  const room = (call.body.max_tokens ?? call.body.max_completion_tokens) - tokens;
  return room < content.length / 4 && { content: room > 0 ? content.slice(0, room) : shown, cut: true };
};

for (const [provider, tokens, shown, wasted] of [
  ["openai", 1300, "", 1],
  ["anthropic", 6000, "", 3],
  ["openai", 1190, "<think>Let me see", 1],
]) {
  test(`a model that thinks for ${tokens} tokens works over ${provider}'s protocol, and its room is kept`, async (t) => {
    const script = { ...story(), intercept: thinker(tokens, shown) };
    const settings = { storage: { path: temporaryFolder() }, llm: { provider } };
    const { llm, memory, options } = await withLlm(t, script, settings);
    await say(memory, { ...LEEDS, said: [{ content: LEEDS.said }, ...chatter(19)] });
    assert.equal(llm.calls.length, 1 + wasted);
    await memory.close();

    const reopened = await open(t, options);
    await say(reopened, PORTO);
    assert.deepEqual([await facts(reopened), await reopened.failed()], [[PORTO.fact], []]);
    assert.equal(llm.calls.length, 3 + wasted);
  });
}

test("a model that thinks finds its room below the server's own limit", async (t) => {
  const intercept = (call, content) =>
    call.body.max_tokens > 4096 ? complaint(400, "max_tokens is too large") : thinker(3500, "")(call, content);
  const { llm, memory } = await withLlm(t, { ...story(), intercept });
  await say(memory, BEES);
  await say(memory, LEEDS);
  assert.deepEqual(await facts(memory), [BEES.fact, LEEDS.fact]);
  const before = llm.calls.length;
  await say(memory, PORTO);
  assert.deepEqual(
    llm.calls.slice(before).map(({ kind }) => kind),
    ["extraction", "arbitration"],
  );
});

test("a window's summary is written by a model that thinks, and each of its calls is counted", async (t) => {
  const script = { summarize: () => "Small talk, in many a part.", intercept: thinker(1300, "") };
  const { llm, memory } = await withLlm(t, script, { llm: { batchSize: 1000 } });
  await memory.add(chatter(150), { conversation: "long" });
  const { system } = await memory.window("long", { tokens: 1000 });
  assert.match(system, /in many a part/);
  assert.deepEqual([llm.calls.length, (await memory.stats()).llm.calls], [2, 2]);
});

test("a call that times out counts against the cap, and clearing the memory does not lift the cap", async (t) => {
  const script = { ...story(), intercept: () => new Promise(() => {}) };
  const { memory } = await withLlm(t, script, { llm: { timeoutMs: 50, maxCallsPerDay: 2 } });
  await refused(say(memory, BEES), "llm_capped");
  assert.equal((await memory.stats()).llm.calls, 2);
  await memory.clear();
  await refused(say(memory, BEES), "llm_capped");
});
