// Messages that are given no time keep the order of their adding, whatever the clock does.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MemoryStore } from "purrsist";
import { listed, open } from "../support/memory.js";

const NOON = Date.UTC(2026, 5, 1, 12);

/** Adds each text with the clock so many seconds from noon, through a memory that is opened for it. */
async function said(t, turns, options) {
  const storage = new MemoryStore();
  const now = t.mock.method(Date, "now");
  for (const [n, [text, seconds, own]] of turns.entries()) {
    now.mock.mockImplementation(() => NOON + seconds * 1_000);
    const memory = await open(t, { storage, embedder: false });
    await memory.add({ id: text, role: n % 2 ? "assistant" : "user", content: text }, { ...options, ...own });
    await memory.close();
  }
  return open(t, { storage, embedder: false });
}

for (const [name, back] of Object.entries({ "five seconds": 5, "a year": 365 * 86_400 })) {
  for (const options of [{ conversation: "chat" }, {}]) {
    const where = options.conversation ? "in a conversation" : "with no conversation";
    test(`when the clock steps back ${name} ${where}, rewinding the second turn leaves the first`, async (t) => {
      const memory = await said(t, Object.entries({ first: 0, second: -back }), options);
      assert.deepEqual(await listed(memory), ["first", "second"]);
      assert.deepEqual(
        (await memory.around("first")).map(({ text }) => text),
        ["first", "second"],
      );
      assert.equal((await memory.get("second")).at, new Date(NOON - back * 1_000).toISOString());
      assert.deepEqual([await memory.rewind("second"), await listed(memory)], [{ messages: 1, facts: 0 }, ["first"]]);
    });
  }
}

test("the order holds in a window, in a context, across pages and after an import", async (t) => {
  const texts = ["ferry one", "ferry two", "ferry three", "ferry four"];
  const turns = texts.map((text, n) => [text, [0, -60, -120, -90][n]]);
  const [memory, copy] = [await said(t, turns, { conversation: "chat" }), await open(t, { embedder: false })];
  await copy.import(memory.export());
  for (const each of [memory, copy]) {
    const { messages } = await each.window("chat", { recall: { tokens: 0 } });
    assert.deepEqual(JSON.stringify(messages).match(/ferry \w+/g), texts);
    assert.deepEqual((await each.context("ferry")).text.match(/ferry \w+/g), texts);
    const { cursor } = await each.list({ limit: 2 });
    assert.deepEqual(await listed(each, { cursor }), texts.slice(2));
  }
});

test("after a clock that was years ahead, a message with a time of its own still follows its conversation", async (t) => {
  const turns = [
    ["ahead", 10 * 365 * 86_400, { conversation: "other" }],
    ["question", 0],
    ["answer", 2, { at: NOON + 1_000 }],
    ["history", 3, { at: "2020-01-01" }],
  ];
  const memory = await said(t, turns, { conversation: "chat" });
  assert.deepEqual(await listed(memory, { filter: { conversation: "chat" } }), ["history", "question", "answer"]);
});
