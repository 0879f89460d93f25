// A window that may see only a part of its conversation, has no room to store a summary, or has a small budget.
import assert from "node:assert/strict";
import { text as readText } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { MemoryStore } from "purrsist";
import { memoryTools } from "purrsist/tools";
import { chat } from "../support/agent.js";
import { withLlm } from "../support/facts.js";
import { open } from "../support/memory.js";

const conversation = "talk";
const options = { embedder: false, timeZone: "UTC" };
const EARLY = "Quillon Zarbeck hid the Xanthippe ledger under Ombersley bridge.";
const LATE = "Vexmoor Thrummel poisoned Gavrilo Zorblat at Pontefract.";
const place = (position) => ({ document: "novel", position });
const question = { content: "Who poisoned Gavrilo?" };

for (const [name, exchanges] of Object.entries({ short: 1, summarised: 40 })) {
  test(`upTo, asOf and knownAt hide later text everywhere in a ${name} window`, async (t) => {
    const memory = await open(t, options);
    await memory.add([...chat(1), { content: EARLY }, ...chat(exchanges, 1)], { conversation, place: place(1) });
    const then = Date.now();
    await setTimeout(2);
    await memory.add([{ content: LATE }, ...chat(exchanges, 41)], { conversation, place: place(9) });
    const whole = await memory.window(conversation, { tokens: 3000 });
    assert.match(JSON.stringify(whole), /Vexmoor/);

    for (const recall of [{ upTo: place(5) }, { asOf: then }, { knownAt: then }]) {
      const window = JSON.stringify(await memory.window(conversation, { tokens: 3000, recall }));
      assert.match(window, /Xanthippe/);
      assert.doesNotMatch(window, /Vexmoor/);
    }
    await memory.editBlock("agent", { append: LATE });
    for (const recall of [{ asOf: then }, { knownAt: then }]) {
      assert.doesNotMatch(JSON.stringify(await memory.window(conversation, { tokens: 3000, recall })), /Vexmoor/);
    }
  });
}

test("a summary that passes over a hidden message does not stand for it in other windows", async (t) => {
  const memory = await open(t, options);
  const hidden = { content: LATE, place: place(9) };
  await memory.add([...chat(3), hidden, ...chat(40, 3), question], { conversation, place: place(1) });
  const limited = () => memory.window(conversation, { tokens: 2000, recall: { upTo: place(5) } });
  const first = await limited();
  assert.ok(first.compacted && first.tokens <= 2000);
  assert.match((await memory.window(conversation, { tokens: 2000 })).system, /Vexmoor/);
  assert.doesNotMatch(JSON.stringify([first, await limited()]), /Vexmoor/);
});

class FullStore extends MemoryStore {
  full = false;
  commit(batch) {
    if (this.full && batch.writes.some(({ type }) => type === "put")) throw new DOMException("", "QuotaExceededError");
    return super.commit(batch);
  }
}

for (const format of ["openai", "anthropic"]) {
  test(`on a full disk, a ${format} window is the one that there would have been`, async (t) => {
    const storage = new FullStore();
    const memory = await open(t, { ...options, storage });
    const window = () => memory.window(conversation, { tokens: 2000, format });
    for (let round = 0; round < 4; round++) {
      await memory.add([...chat(2), { content: EARLY }, ...chat(40, 2), question], { conversation });
      storage.full = true;
      const unstored = await window();
      storage.full = false;
      assert.ok(unstored.compacted);
      assert.deepEqual(unstored, await window());
    }
  });
}

test("on a full disk, a window answers with an LLM too", async (t) => {
  const storage = new FullStore();
  const { memory } = await withLlm(t, { summarize: () => EARLY }, { storage, llm: { batchSize: 1000 } });
  await memory.add([...chat(2), { content: EARLY }, ...chat(40, 2)], { conversation });
  storage.full = true;
  assert.match((await memory.window(conversation, { tokens: 2000 })).system, /Xanthippe/);
  storage.full = false;
});

test("on a full disk, erasing still takes a stored result of the memory's tools", async (t) => {
  const storage = new FullStore();
  const memory = await open(t, { ...options, storage });
  const [id] = (await memory.add(EARLY)).ids;
  const result = await memoryTools(memory).aiSdk.read_message.execute({ id });
  await memory.add({ role: "tool", tool_call_id: "a", content: JSON.stringify(result) }, { conversation });
  storage.full = true;
  await memory.delete(id);
  assert.doesNotMatch(await readText(memory.export()), /Xanthippe/);
});

test("summaries that a smaller window has condensed are whole in the next larger one", async (t) => {
  const memory = await open(t, options);
  const system = async (tokens) => (await memory.window(conversation, { tokens })).system;
  await memory.add(chat(300), { conversation });
  const whole = await system(8000);
  assert.ok((await system(3000)).length < whole.length);
  assert.equal(await system(8000), whole);
});

test("a small window takes nothing from a later, larger one", async (t) => {
  for (const exchanges of [20, 150]) {
    const [memory, untouched] = [await open(t, options), await open(t, options)];
    for (const each of [memory, untouched]) await each.add(chat(exchanges), { conversation, at: "2026-03-04" });
    const large = (each) => each.window(conversation, { recall: { tokens: 0 } });
    const expected = await large(untouched);
    for (let round = 0; round < 2; round++) {
      assert.ok((await memory.window(conversation, { tokens: 600 })).tokens <= 600);
      assert.deepEqual({ ...(await large(memory)), compacted: 0 }, { ...expected, compacted: 0 });
    }
  }
});
