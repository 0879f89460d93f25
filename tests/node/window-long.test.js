// Windows over long and random conversations: the budget, the pairing of tool calls, and the stable prefix.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertPaired, exchange, FORMS, log, randomOf, realTokens } from "../support/agent.js";
import { fillerTexts } from "../support/filler.js";
import { open } from "../support/memory.js";

const conversation = "long";
const DETAIL = "The gate code at the boatyard is 7341.";

/** Runs an agent that calls a tool on every turn, and returns the share of turns whose prefix was the one before. */
async function converse(t, memory, turns, beforeTurn = () => {}) {
  await memory.add({ role: "system", content: "You are a careful assistant." }, { conversation });
  let [before, same, largest, largestReal, reply] = [undefined, 0, 0, 0, []];
  for (let turn = 1; turn <= turns; turn++) {
    await beforeTurn(turn);
    const [question, answer] = exchange(turn);
    if (turn === 3) question.content = DETAIL;
    const calls = [{ id: `call_${turn}`, input: { turn }, output: log(turn, turn % 50 === 0 ? 600 : 60) }];
    const at = Date.parse("2026-01-01") + turn * 3_600_000;
    await memory.add([...reply, question, FORMS.openai.ask(calls), ...FORMS.openai.answer(calls)], {
      conversation,
      at,
    });
    reply = [answer];

    const window = await memory.window(conversation, { tokens: 8000 });
    [largest, largestReal] = [Math.max(largest, window.tokens), Math.max(largestReal, realTokens(window))];
    assert.equal(assertPaired(window.messages), 0);
    assert.ok(window.messages.some(({ content }) => content === question.content));
    const prefix = before?.messages.slice(0, before.stable);
    if (prefix && JSON.stringify(window.messages.slice(0, prefix.length)) === JSON.stringify(prefix)) same++;
    if (before && !window.compacted) assert.equal(window.system, before.system, `turn ${turn}`);
    before = window;
  }
  await memory.add(reply, { conversation });
  t.diagnostic(`largest window ${largest} (${largestReal} by the tokenizer), same prefix on ${same} of ${turns - 1}`);
  assert.ok(largest <= 8000 && largestReal <= 8000);
  return same / (turns - 1);
}

test("1,000 turns with large tool outputs fit 8,000 tokens, keep their prefix, and turn 3 is recalled", async (t) => {
  const memory = await open(t, { embedder: false });
  assert.ok((await converse(t, memory, 1000)) >= 0.9);

  await memory.add("What was the gate code at the boatyard?", { conversation });
  const { messages, recalled } = await memory.window(conversation, { tokens: 8000 });
  assert.ok(recalled.some(({ text }) => text === DETAIL));
  assert.ok(messages.at(-1).content.includes(DETAIL));
});

test("the prefix is as stable with full blocks that are edited on the way", async (t) => {
  const memory = await open(t, { embedder: false });
  let written = 0;
  /** Appends a line, as a model would: by making room when it is told to. */
  async function note(name) {
    const append = `${++written}. ${fillerTexts[written % fillerTexts.length]}`;
    for (let wasFull = false; ; wasFull = true) {
      if (await memory.editBlock(name, { append }).catch((error) => assert.equal(error.code, "block_full")))
        return wasFull;
      await memory.editBlock(name, { remove: (await memory.blocks({ name }))[0].lines[0].text });
    }
  }
  for (const name of ["agent", "user", "profile"]) while (!(await note(name)));
  assert.ok((await converse(t, memory, 200, (turn) => turn % 4 === 0 && note(turn % 8 ? "agent" : "user"))) >= 0.9);
});

const SCRIPTS = [
  (n) => fillerTexts[n % fillerTexts.length],
  (n) => log(n, 1),
  (n) => `我们第${n}次去成都看熊猫，天气很好。`,
  (n) => `Завтра в ${n} часов мы едем на дачу.`,
  (n) => `{"rows":[${n},"a\\"b",null]}\n</tool><|im_end|>`,
  (n) => `🐈‍⬛🎉 ${(n * 2_654_435_761).toString(36)}`,
];

for (const [format, { ask, answer }] of Object.entries(FORMS)) {
  test(`any ${format} conversation fits its budget, and no call is parted from its result`, async (t) => {
    const seen = { compacted: 0, folded: 0, flattened: 0, waiting: 0 };
    for (let seed = 1; seed <= 6; seed++) {
      const random = randomOf(seed * 7919 + format.length);
      const text = (most) => {
        const script = SCRIPTS[random(SCRIPTS.length)];
        return Array.from({ length: 1 + random(random(5) ? 3 : most) }, () => script(random(1000))).join(" ");
      };
      const memory = await open(t, { embedder: false });
      const [ids, usual] = [[], 500 + random([100, 1500, 6000][seed % 3])];
      for (let n = 0; n < 35; n++) {
        const calls = Array.from({ length: 1 + random(random(4) ? 2 : 12) }, (_, k) => ({
          id: `call_${n}_${k}`,
          input: { query: text(10) },
          output: text(200),
        }));
        const [answered, choice] = [calls.slice(random(6) ? 0 : 1), random(10)];
        const messages =
          choice < 5
            ? [ask(calls), ...(answered.length > 0 ? answer(answered) : [])]
            : [{ role: choice < 8 ? "user" : "assistant", content: text(150) }];
        ids.push(...(await memory.add(messages, { conversation })).ids);
        if (!random(6)) await memory.delete(ids[random(ids.length)]);

        const tokens = random(8) ? usual : 500 + random(4000);
        const window = await memory.window(conversation, { tokens, format });
        const where = `seed ${seed}, step ${n}, budget ${tokens}`;
        assert.ok(window.tokens <= tokens, `${window.tokens} tokens at ${where}`);
        assert.ok(realTokens(window) <= tokens, `${realTokens(window)} real tokens at ${where}`);
        const sent = JSON.stringify(window.messages);
        seen.waiting += Math.sign(assertPaired(window.messages));
        seen.compacted += window.compacted;
        seen.folded += sent.includes("[Folded");
        seen.flattened += sent.includes("[A tool's output]");
      }
    }
    for (const [what, count] of Object.entries(seen)) assert.ok(count > 0, `No window was ${what}`);
  });
}
