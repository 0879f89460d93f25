// When calls are made, how many, and how large.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BEES, facts, LEEDS, say, story, until, withLlm } from "../support/facts.js";
import { fillerTexts } from "../support/filler.js";
import { open, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const sentences = (from, count) =>
  Array.from({ length: count }, (_, n) => fillerTexts[(from + 2 * n) % fillerTexts.length]).join(" ");

/** Every second turn states a fact, and all of those resemble each other, so each needs a verdict. */
const turn = (n) => [
  { role: "user", content: `${n % 2 ? "" : `I own violin number ${n}. `}${sentences(6 * n, 3)}` },
  { role: "assistant", content: sentences(6 * n + 1, 12) },
];
const violins = { extract: ({ text }) => text.match(/(?<=^I own )violin number \d+/)?.map((it) => `User owns ${it}`) };

/** Four characters of English to a token, and one for each Chinese character, as common tokenizers have it. */
function tokensOf({ body }) {
  const text = body.messages.map(({ content }) => content).join("");
  const wide = text.match(/\p{Script=Han}/gu)?.length ?? 0;
  return wide + (text.length - wide) / 4;
}

const kinds = (llm) => llm.calls.map(({ kind }) => kind);

function assertFits(llm, budget) {
  for (const call of llm.calls) assert.ok(tokensOf(call) <= budget, `${call.kind} took ${tokensOf(call)} tokens`);
}

test("fifty turns of a live chat cost at most ten calls, each within the default budget", async (t) => {
  const { llm, memory } = await withLlm(t, violins);
  for (let n = 0; n < 50; n++) {
    await memory.add(turn(n), { conversation: "long" });
    // As between real turns, the background has time to send whatever is due.
    await new Promise((resolve) => setTimeout(resolve, 40));
  }
  await memory.flush();
  t.diagnostic(`calls: ${kinds(llm).join(", ")}`);
  assert.equal((await facts(memory)).length, 25);
  assert.ok(llm.calls.length <= 10, `${llm.calls.length} calls`);
  assert.equal((await memory.stats()).llm.calls, llm.calls.length);
  assertFits(llm, 2800);
});

test("long messages, Chinese and the app's instructions fit a smaller budget, and the last line is read", async (t) => {
  const settings = { promptTokens: 2000, instructions: sentences(1, 8) };
  const extract = ({ text }) => (text.includes(BEES.said) ? [BEES.fact] : []);
  const { llm, memory } = await withLlm(t, { extract, summarize: () => sentences(0, 200) }, { llm: settings });
  for (let n = 0; n < 25; n++) await memory.add(turn(n), { conversation: "long" });
  await memory.add("今天天气很好，我们去公园散步，然后在湖边喝茶。".repeat(200), { conversation: "long" });
  await say(memory, { said: `${sentences(0, 400)} ${BEES.said}` }, { conversation: "long" });
  assert.deepEqual(await facts(memory), [BEES.fact]);
  assertFits(llm, 2000);
});

test("nothing is sent until a batch is full", async (t) => {
  const { llm, memory } = await withLlm(t, story(), { llm: { batchSize: 3 } });
  for (const text of ["Good morning", LEEDS.said]) await memory.add(text);
  await memory.idle();
  await new Promise((resolve) => setTimeout(resolve, 150));
  assert.deepEqual([llm.calls.length, (await memory.stats()).pending.llm], [0, 2]);
  await memory.add(BEES.said);
  await until(async () => (await facts(memory)).length === 2);
  assert.deepEqual(kinds(llm), ["extraction", "arbitration"]);
});

test("a smaller batch is sent by itself, and not before the quiet time has passed", async (t) => {
  const { llm, memory } = await withLlm(t, story(), { llm: { quietMs: 400 } });
  const start = Date.now();
  await memory.add([{ content: LEEDS.said }, { content: BEES.said }]);
  await until(async () => (await facts(memory)).length === 2);
  assert.deepEqual(kinds(llm), ["extraction", "arbitration"]);
  assert.ok(llm.calls[0].at - start >= 400);
});

for (const [name, cap] of Object.entries({ maxCallsPerDay: 1, maxTokensPerDay: 3000 })) {
  test(`${name} holds work back, also after reopening, and loses none`, async (t) => {
    const costly = (content) => ({
      choices: [{ message: { content }, finish_reason: "stop" }],
      usage: { prompt_tokens: 2900, completion_tokens: 100 },
    });
    const script = { ...story(), intercept: (_, content) => ({ status: 200, body: costly(content) }) };
    const storage = { path: temporaryFolder() };
    const { llm, memory, options } = await withLlm(t, script, { storage, llm: { [name]: cap } });
    await say(memory, LEEDS);
    await refused(() => say(memory, BEES), "llm_capped", new RegExp(name));
    assert.equal((await memory.stats()).errors[0].code, "llm_capped");
    await memory.close();
    await refused((await open(t, options)).flush(), "llm_capped");
    assert.equal(llm.calls.length, 1);

    const raised = await open(t, { ...options, llm: llm.settings });
    await raised.flush();
    assert.deepEqual(await facts(raised), [BEES.fact, LEEDS.fact]);
  });
}
