// How the middleware tells a message that is sent again, erased or not, from the same words said anew.
import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, jsonSchema, stepCountIs, tool } from "ai";
import { MemoryStore } from "purrsist";
import { memoryMiddleware } from "purrsist/ai-sdk";
import { listed, open } from "../support/memory.js";
import { assistant, fail, start, succeed, user } from "../support/middleware.js";

const CODE = "My door code is 4711";
const turns = (...texts) => texts.map((text, n) => (n % 2 ? assistant(text) : user(text)));
const idOf = async (memory, text) => (await memory.list()).items.findLast((item) => item.text === text).id;
const erase = async (memory, text) => memory.delete(await idOf(memory, text));

/** Each call opens the same store anew, as after a reload or in another request. */
function reloading(t, options = { conversation: "c" }, storage = new MemoryStore()) {
  return async () => start(t, { onError: assert.ifError, ...options }, await open(t, { embedder: false, storage }));
}

const erasures = {
  delete: (memory, id) => memory.delete(id),
  rewind: (memory, id) => memory.rewind(id),
  forget: (memory, id) => memory.forget({ id }),
};

for (const [method, remove] of Object.entries(erasures)) {
  for (const trimmed of [0, 1, 2]) {
    test(`after ${method} and a reload, a failed message stays erased, with ${trimmed} trimmed away`, async (t) => {
      const load = reloading(t);
      const messages = turns("Hello", "Hi.", CODE);
      const first = await load();
      await succeed(first, { messages: messages.slice(0, 1) }, "Hi.");
      await fail(first, { messages });
      await remove(first.memory, await idOf(first.memory, CODE));

      await fail(await load(), { messages: messages.slice(trimmed) });
      messages.push(user("Never mind"));
      const last = await load();
      await succeed(last, { messages: messages.slice(trimmed) }, "All right.");
      assert.deepEqual(await listed(last.memory), ["Hello", "Hi.", "Never mind", "All right."]);

      messages.push(assistant("All right."), user(CODE));
      await succeed(await load(), { messages: messages.slice(trimmed) }, "Noted.");
      assert.deepEqual((await listed(last.memory)).slice(4), [CODE, "Noted."]);
    });
  }
}

for (const where of [{}, { conversation: "c", scope: "coach" }]) {
  test(`a first message that another object erased stays erased, in ${JSON.stringify(where)}`, async (t) => {
    const load = reloading(t, where);
    const [chatting, { memory }] = [await load(), await load()];
    const stored = () => listed(memory, { scope: where.scope });
    await fail(chatting, { prompt: "我的门禁密码是4711" });
    await memory.forget({ role: "user" });
    await succeed(chatting, { prompt: "我的门禁密码是4711" }, "好的");
    assert.deepEqual(await stored(), ["好的"]);
    await succeed(chatting, { prompt: "我的门禁密码是4711" }, "记住了");
    assert.deepEqual(await stored(), ["好的", "我的门禁密码是4711", "记住了"]);
  });
}

test("an erased message stays erased on the next day, and in a restored export", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: Date.UTC(2026, 2, 4) });
  const first = await start(t, { conversation: "c" });
  await fail(first, { prompt: CODE });
  await erase(first.memory, CODE);
  t.mock.timers.setTime(Date.UTC(2026, 2, 6));
  const restored = await start(t, { conversation: "c" });
  await restored.memory.import(first.memory.export());
  await succeed(restored, { messages: [user(CODE), user("Never mind")] }, "All right.");
  assert.deepEqual([await listed(restored.memory), restored.errors], [["Never mind", "All right."], []]);
});

test("of two equal messages, only the erased one is left out", async (t) => {
  const load = reloading(t);
  const first = await load();
  await fail(first, { messages: turns("One", "1", "Hello?") });
  await erase(first.memory, "Hello?");
  await succeed(await load(), { messages: [assistant("1"), user("Hello?"), user("Hello?")] }, "Here.");
  assert.deepEqual(await listed(first.memory), ["Hello?", "Here."]);
});

for (const [trimmed, reply] of [
  [0, "Noted."],
  [0, "OK."],
  [1, "Noted."],
]) {
  test(`regenerating "${reply}" does not bring its erased question back, with ${trimmed} trimmed away`, async (t) => {
    const chat = await reloading(t)();
    const messages = turns("Hello", "OK.", CODE);
    await succeed(chat, { messages: messages.slice(0, 1) }, "OK.");
    await succeed(chat, { messages }, reply);
    await erase(chat.memory, CODE);
    await succeed(chat, { messages: messages.slice(trimmed) }, "Once more.");
    assert.deepEqual(await listed(chat.memory), ["Hello", "OK.", reply, "Once more."]);
  });
}

test("a tool's result that was erased is not stored by a retry", async (t) => {
  const load = reloading(t);
  const call = { type: "tool-call", toolCallId: "a", toolName: "door", input: {} };
  const result = { type: "tool-result", toolCallId: "a", toolName: "door", output: { type: "text", value: "4711" } };
  const messages = [user("Look it up"), assistant([call]), { role: "tool", content: [result] }];
  const first = await load();
  await fail(first, { messages });
  assert.equal((await first.memory.forget({ role: "tool" })).messages, 1);
  await succeed(await load(), { messages: messages.slice(1) }, "Found it.");
  assert.deepEqual(await listed(first.memory), ["Found it."]);
});

test("a question that is rewound with its answer can be asked again, and erased again", async (t) => {
  const chat = await reloading(t)();
  const messages = turns("Hello", "Hi.", CODE);
  await succeed(chat, { messages: messages.slice(0, 1) }, "Hi.");
  for (const reply of ["First.", "Second."]) {
    await succeed(chat, { messages }, reply);
    assert.deepEqual(await listed(chat.memory), ["Hello", "Hi.", CODE, reply]);
    await chat.memory.rewind(await idOf(chat.memory, CODE));
  }
  await succeed(chat, { messages }, "Third.");
  await erase(chat.memory, CODE);
  await succeed(chat, { messages }, "Fourth.");
  assert.deepEqual(await listed(chat.memory), ["Hello", "Hi.", "Third.", "Fourth."]);
});

test("a conversation that was erased can be held again word for word, and exported", async (t) => {
  const chat = await reloading(t)();
  const said = ["Hello", "Hi.", "yes", "Sure?", "yes", "Done."];
  for (let round = 0; round < 2; round++) {
    await chat.memory.forget({ conversation: "c" });
    for (let n = 1; n < said.length; n += 2) await succeed(chat, { messages: turns(...said.slice(0, n)) }, said[n]);
    assert.deepEqual(await listed(chat.memory), said);
  }
  const copy = await open(t, { embedder: false });
  await copy.import(chat.memory.export());
  assert.deepEqual(await listed(copy), said);
});

test("any object knows a retry, though another call was answered in between", async (t) => {
  for (const history of [[], turns("Hello", "Hi.")]) {
    const load = reloading(t);
    await fail(await load(), { messages: [...history, user("Book it")] });
    await succeed(await load(), { messages: [...history, user("Another call")] }, "Between.");
    const last = await load();
    await succeed(last, { messages: [...history, user("Book it")] }, "Booked.");
    assert.deepEqual(await listed(last.memory), ["Book it", "Another call", "Between.", "Booked."]);
  }
});

test("the same words after a reply that was aborted are a second message", async (t) => {
  const chat = await reloading(t)();
  await fail(chat, { prompt: "Go on" });
  await succeed(chat, { messages: turns("Go on", "Half of a", "Go on") }, "All of it.");
  assert.deepEqual(await listed(chat.memory), ["Go on", "Go on", "All of it."]);
});

test("the same words after a reply that was erased are a second message, however the history is trimmed", async (t) => {
  const chat = await reloading(t)();
  await succeed(chat, { prompt: "yes" }, "Sure?");
  await erase(chat.memory, "Sure?");
  await succeed(chat, { messages: [assistant("Sure?"), user("yes")] }, "Done.");
  await succeed(chat, { messages: turns("yes", "Sure?", "yes") }, "Done again.");
  assert.deepEqual(await listed(chat.memory), ["yes", "yes", "Done.", "Done again."]);
});

test("several messages with no history are all stored each time that they are said", async (t) => {
  const chat = await reloading(t)();
  for (const reply of ["1", "2"]) await succeed(chat, { messages: [user("Count"), user("Now")] }, reply);
  assert.deepEqual(await listed(chat.memory), ["Count", "Now", "1", "Count", "Now", "2"]);
});

test("a turn reads no more of the store when much was erased, though other objects write", async (t) => {
  async function entriesRead(erased) {
    const storage = new MemoryStore();
    const load = reloading(t, { conversation: "c", recall: false }, storage);
    const [chat, { memory }] = [await load(), await load()];
    await memory.add(Array.from({ length: erased }, String), { conversation: "old" });
    await memory.forget({ conversation: "old" });
    await succeed(chat, { prompt: "Hello" }, "Hi.");
    await memory.delete((await memory.add("Elsewhere")).ids[0]);
    await Promise.all([memory.idle(), chat.memory.idle()]);
    const scan = t.mock.method(storage, "scan");
    await succeed(chat, { messages: turns("Hello", "Hi.", "Again") }, "Yes.");
    return (await Promise.all(scan.mock.calls.map(({ result }) => result))).flat().length;
  }
  assert.equal(await entriesRead(600), await entriesRead(1));
});

test("messages have the ids that version 0.1.0 gave them", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: Date.UTC(2026, 2, 4) });
  const chat = await reloading(t, { conversation: "c", scope: "coach" })();
  await succeed(chat, { prompt: "yes" }, "Sure?");
  await succeed(chat, { prompt: "yes" }, { text: "Cut", finish: "length" });
  const execute = async () => ({ z: 1e21, 7: [0.000_000_1, -0.5, null], inn: '樱花 "🌸"\n\u2028\u007F' });
  const tools = { find: tool({ inputSchema: jsonSchema({ type: "object" }), execute }) };
  chat.chat.replies.push({ calls: [["find", { b: 1.5, a: "é" }]] }, "Found.");
  const messages = [...turns("yes", "Sure?", "Find it"), user("Please")];
  await generateText({ model: chat.model, messages, tools, stopWhen: stepCountIs(3) });
  const { items } = await chat.memory.list({ scope: "coach" });
  assert.deepEqual(
    items.map(({ id }) => id),
    [
      "4e989d7272db3828572fcb70373372bd",
      "a42176b1e48bc449842fdceb5950a28a",
      "3d2a39cbfe93950b59e3c8e727003ee7",
      "3db04c6c67d052bccd3c7bc8eea6a5c8",
      "0e5af6438bfb71730bfaa17307b04783",
      "306ab0b7c07c627fd9e21188e3897282",
      "49aa2a380ec6726c5779befaf5e82f37",
      "b7d7c1e0356cef30c59fb24c3eeabbac",
      "a4119bfef2df6a1e970b41ac1765c369",
    ],
  );
});

test("the middleware takes a proxy of a memory, whose listeners hear of an add", async (t) => {
  const memory = await open(t, { embedder: false });
  const proxy = new Proxy(memory, { get: (target, name) => target[name]?.bind(target) });
  const methods = [];
  memory.on("change", ({ method }) => methods.push(method));
  await succeed(await start(t, { onError: assert.ifError }, proxy), { prompt: "Hello" }, "Hi.");
  assert.deepEqual(await listed(memory), ["Hello", "Hi."]);
  assert.deepEqual(methods, ["add", "add"]);
  assert.throws(() => memoryMiddleware({ search: proxy.search }), { code: "invalid_argument", message: /Proxy/ });
});
