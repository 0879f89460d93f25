import assert from "node:assert/strict";
import { test } from "node:test";
import { MemoryError } from "purrsist";
import { BEES, facts, LEEDS, PORTO, say, story, until, withLlm } from "../support/facts.js";
import { listed, open, refused } from "../support/memory.js";

const lengths = { id: "lengths", dimensions: 2, embed: (texts) => texts.map((text) => [1, text.length]) };

function heard(memory, type) {
  const events = [];
  memory.on(type, (event) => events.push(event));
  return events;
}

test("change names each call that wrote, and is silent for reads, refusals, repeats and vectors", async (t) => {
  const memory = await open(t, { embedder: lengths });
  const changes = heard(memory, "change");
  for (let n = 0; n < 2; n++) await memory.add({ id: "a", content: "One", at: 0 });
  await memory.idle();
  await memory.search("one");
  await refused(memory.add({ id: "a", content: "Two" }), "id_conflict");
  await memory.update("a", { text: "Three" });
  await memory.delete("a");
  await memory.clear();
  assert.deepEqual(changes, [
    ...["add", "update", "delete"].map((method) => ({ origin: "call", method, ids: ["a"] })),
    { origin: "call", method: "clear" },
  ]);
});

test("a list that is read again at each change ends up with the facts made in the background", async (t) => {
  const { memory } = await withLlm(t, story(), { llm: { quietMs: 0 } });
  let shown = [];
  memory.on("change", async ({ origin }) => origin === "background" && (shown = await facts(memory)));
  for (const { said, at, fact } of [LEEDS, PORTO]) {
    await memory.add(said, { at });
    await until(() => shown.includes(fact));
    assert.deepEqual(shown, [fact]);
  }
  await memory.flush();
});

test("progress follows vectors and LLM work to the end, never backwards, as onProgress does", async (t) => {
  const byOption = [];
  const options = { embedder: lengths, llm: { batchSize: 1 }, onProgress: (step) => byOption.push(step) };
  const { memory } = await withLlm(t, story(), options);
  const steps = heard(memory, "progress");
  await say(memory, { said: [LEEDS, BEES, PORTO].map(({ said, at }) => ({ content: said, at })) });
  const derived = steps.filter(({ stage }) => stage === "facts");
  assert.deepEqual(derived[0], { stage: "facts", done: 0, total: 3 });
  assert.ok(derived.every(({ done }, n) => n === 0 || done >= derived[n - 1].done));
  assert.equal(derived.at(-1).done, derived.at(-1).total);
  assert.ok(steps.some(({ stage }) => stage === "index"));
  assert.deepEqual(byOption, steps);
});

test("a lasting trouble is one error, however often it is met, and is told again if it returns", async (t) => {
  const script = { ...story(), status: 401 };
  const { llm, memory } = await withLlm(t, script, { llm: { quietMs: 0 } });
  const errors = heard(memory, "error");
  await memory.add(BEES.said);
  await until(() => llm.calls.length >= 3);
  assert.deepEqual([errors.length, errors[0] instanceof MemoryError, errors[0].code], [1, true, "llm_unauthorized"]);
  delete script.status;
  await until(async () => (await facts(memory)).length > 0);
  script.status = 401;
  await memory.add(LEEDS.said);
  await until(() => errors.length === 2);
});

test("each job that is given up is one error, with or without a flush", async (t) => {
  const { memory } = await withLlm(t, { intercept: () => ({ content: "No." }) }, { llm: { quietMs: 0 } });
  const errors = heard(memory, "error");
  await memory.add(BEES.said);
  await until(() => errors.length > 0);
  await refused(() => say(memory, LEEDS), "llm_failed");
  assert.deepEqual(
    errors.map(({ code }) => code),
    ["llm_failed", "llm_failed"],
  );
});

test("an embedder that fails in the background is an error", async (t) => {
  const memory = await open(t, { embedder: { ...lengths, embed: () => Promise.reject(new Error("out of order")) } });
  const errors = heard(memory, "error");
  await memory.add("One");
  await until(() => errors.length > 0);
  assert.deepEqual([errors[0].code, /out of order/.test(errors[0].message)], ["embedder_failed", true]);
});

test("a listener that throws or rejects is logged, and harms neither the call nor other listeners", async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  const memory = await open(t, { embedder: false });
  memory.on("change", () => assert.fail("thrown"));
  memory.on("change", () => Promise.reject(new Error("rejected")));
  const changes = heard(memory, "change");
  await memory.add("One");
  assert.deepEqual([await listed(memory), changes.length, logged.mock.callCount()], [["One"], 1, 2]);
});

test("a listener hears nothing after it is removed in either way, and closing is no error", async (t) => {
  const memory = await open(t, { embedder: lengths });
  const [first, second, errors] = [t.mock.fn(), t.mock.fn(), heard(memory, "error")];
  const stop = memory.on("change", first);
  memory.on("change", second);
  await memory.add("One");
  stop();
  memory.off("change", second);
  await memory.add("Two");
  await memory.close();
  assert.deepEqual([first.mock.callCount(), second.mock.callCount(), errors], [1, 1, []]);
});

test("an unknown event or a missing listener is refused", async (t) => {
  const memory = await open(t, { embedder: false });
  await refused(async () => memory.on("changed", () => {}), "invalid_argument", /"change"/);
  await refused(async () => memory.on("change"), "invalid_argument", /function/);
});
