// The middleware, under the real AI SDK and one of its providers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, jsonSchema, stepCountIs, streamText, tool } from "ai";
import { connectMemory } from "purrsist";
import { memoryMiddleware } from "purrsist/ai-sdk";
import { memoryTools } from "purrsist/tools";
import { FORMS } from "../support/agent.js";
import { listed, open } from "../support/memory.js";
import { assistant, fail, start, user } from "../support/middleware.js";
import { temporaryFolder } from "../support/setup.js";

const ways = {
  generateText: async (call) => (await generateText(call)).responseMessages,
  streamText: (call) => streamText(call).responseMessages,
};

for (const [way, send] of Object.entries(ways)) {
  test(`${way}: what was recalled goes last and is not stored, and a resent history is stored once`, async (t) => {
    const { chat, memory, model, errors } = await start(t, { conversation: "today" });
    await memory.add("My kayak is orange.", { conversation: "earlier" });
    await memory.editBlock("user", { append: "Prefers short answers" });
    const said = ["Where is my kayak?", "In the shed.", "Again", "Fine.", "Again", "Fine.", "Again", "Fine."];
    const messages = [];
    for (let n = 0; n < said.length; n += 2) {
      messages.push(user(said[n]));
      chat.replies.push(said[n + 1]);
      messages.push(...(await send({ model, instructions: "Be kind.", messages })));
    }
    const [first, second] = chat.requests.map((request) => request.messages);
    assert.match(first.at(-1).content, /^\[From your memory[^]*short answers[^]*kayak is orange/);
    assert.deepEqual(second.slice(0, 2), first.slice(0, -1));
    assert.doesNotMatch(second.at(-1).content, /In the shed/);
    assert.deepEqual(await listed(memory, { filter: { conversation: "today" } }), said);
    assert.deepEqual(errors, []);
  });

  test(`${way}: a tool loop with a retry stores each message once, and none of what a tool recalled`, async (t) => {
    const { chat, memory, model, plain, errors } = await start(t, { conversation: "c", scope: "coach" });
    await memory.remember("The user's kayak is orange");
    const full = { block: "user", action: "append", text: "x".repeat(2000) };
    chat.replies.push({ status: 503 }, { calls: [["recall", { query: "kayak" }]] }, { status: 429 });
    chat.replies.push({ text: "One moment.", calls: [["edit_block", full]] }, "It is orange.");
    const tools = memoryTools(memory, { scope: "coach" }).aiSdk;
    await send({ model, tools, stopWhen: stepCountIs(5), prompt: "What colour is my kayak?" });
    const results = chat.requests.at(-1).messages.filter(({ role }) => role === "tool");
    assert.match(results[0].content, /kayak is orange/);
    assert.match(results[1].content, /Remove or shorten/);
    const { items } = await memory.list({ scope: "coach", filter: { scope: "coach" } });
    assert.equal(items.map(({ role }) => role).join(), "user,assistant,tool,assistant,tool,assistant");
    assert.doesNotMatch(JSON.stringify(items), /kayak is orange/);
    assert.deepEqual(errors, []);

    // What was stored can be sent again.
    await memory.add("Thanks", { conversation: "c", scope: "coach" });
    const { system, messages } = await memory.window("c", { scope: "coach", format: "ai-sdk" });
    chat.replies.push("Any time.");
    await generateText({ model: plain, instructions: system, messages, tools });
  });

  test(`${way}: a failing memory is reported, and the chat goes on`, async (t) => {
    const { chat, memory, model, errors } = await start(t);
    await memory.close();
    chat.replies.push("Still here.");
    assert.equal((await send({ model, prompt: "Hello" }))[0].content[0].text, "Still here.");
    assert.deepEqual(new Set(errors.map(({ code }) => code)), new Set(["closed"]));
  });
}

test("a stream that is aborted, fails or breaks off leaves the question and no reply", async (t) => {
  const { chat, memory, model } = await start(t);
  const messages = [];
  for (const breaks of ["hang", "error", "end"]) {
    chat.replies.push({ text: "Half of a", breaks });
    messages.push(user(breaks));
    const abort = new AbortController();
    let shown = "";
    for await (const text of streamText({ model, messages, abortSignal: abort.signal, onError() {} }).textStream) {
      shown += text;
      if (breaks === "hang") abort.abort();
    }
    assert.match(shown, /^Half/);
    messages.push({ role: "assistant", content: shown });
  }
  chat.replies.push({ text: "Cut by length", finish: "length" });
  await streamText({ model, messages: [...messages, user("last")] }).text;
  assert.deepEqual(await listed(memory), ["hang", "error", "end", "last", "Cut by length"]);
  assert.deepEqual((await memory.list()).items.at(-1).metadata, { finishReason: "length" });
});

test("an erased message does not come back from the history, and regenerating stores only the new reply", async (t) => {
  const { chat, memory, model } = await start(t, { conversation: "c" });
  chat.replies.push("Noted.", "First try.", "Second try.");
  const photo = { type: "file", data: new Uint8Array([1, 2, 3]), mediaType: "image/png", filename: "door.png" };
  const messages = [user("My door code is 4711")];
  messages.push(...(await ways.generateText({ model, messages })), user([{ type: "text", text: "Look" }, photo]));
  await memory.delete((await memory.list()).items[0].id);
  await generateText({ model, messages });
  await generateText({ model, messages });
  assert.deepEqual(await listed(memory), ["Noted.", "Look\n[File: door.png]", "First try.", "Second try."]);
});

test("a message that was erased after its call failed does not come back with the next", async (t) => {
  const first = await start(t, { conversation: "c" });
  const messages = [user("Hello"), assistant("Hi."), user("My door code is 4711")];
  await fail(first, { messages });
  await first.memory.delete((await first.memory.list()).items[0].id);
  const { chat, memory, model, errors } = await start(t, { conversation: "c" }, first.memory);
  messages.push(user("Never mind"));
  await fail({ chat, model }, { messages });
  chat.replies.push("All right.");
  await generateText({ model, messages: messages.slice(1) });
  assert.deepEqual([await listed(memory), errors], [["Never mind", "All right."], []]);
});

test("the messages of failed calls are stored once when the history is trimmed, by any handle", async (t) => {
  const storage = { path: temporaryFolder() };
  const request = async () => start(t, { conversation: "c" }, await open(t, { embedder: false, storage }));
  const messages = [user("One"), assistant("1"), user("Two"), assistant("2"), user("Three")];
  await fail(await request(), { messages });
  await fail(await request(), { messages: messages.slice(1) });
  const { chat, memory, model, errors } = await request();
  chat.replies.push("3 and 4");
  await generateText({ model, messages: [...messages.slice(2), user("Four")] });
  assert.deepEqual([await listed(memory), errors], [["Three", "Four", "3 and 4"], []]);
});

test("the same words after a call that failed are a second message", async (t) => {
  const { chat, memory, model } = await start(t, { conversation: "c" });
  await fail({ chat, model }, { messages: [user("Hello?")] });
  chat.replies.push("Here.");
  await generateText({ model, messages: [user("Hello?"), user("Hello?")] });
  assert.deepEqual(await listed(memory), ["Hello?", "Hello?", "Here."]);
});

test("a prompt with no history is stored each time that it is said, and once when it is retried", async (t) => {
  const { chat, memory, model, errors } = await start(t, { conversation: "c" });
  const said = ["yes", "Sure?", "yes", "Sure?", "no", "Why?", "yes", "Done."];
  for (let n = 0; n < said.length; n += 2) {
    chat.replies.push({ status: 503 }, said[n + 1]);
    await generateText({ model, prompt: said[n] });
  }
  assert.deepEqual(await listed(memory), said);

  await fail({ chat, model }, { prompt: "yes" });
  chat.replies.push("Between.", "At last.");
  for (const prompt of ["Another call", "yes"]) await generateText({ model, prompt });
  assert.deepEqual([await listed(memory), errors], [[...said, "yes", "Another call", "Between.", "At last."], []]);
});

test("a tool's result that is too long for a message is stored cut short, and the reply whole", async (t) => {
  const { chat, memory, model, errors } = await start(t, { conversation: "c" });
  const returning = (value) => tool({ inputSchema: jsonSchema({ type: "object" }), execute: async () => value });
  const tools = { dump: returning({ rows: "熊猫 ".repeat(200_000) }), count: returning({ rows: 3 }) };
  chat.replies.push({ calls: Object.keys(tools).map((name) => [name, {}]) }, "All pandas.");
  await generateText({ model, tools, stopWhen: stepCountIs(3), prompt: "What is in the table?" });
  const [, , results, reply] = (await memory.list()).items;
  assert.deepEqual([errors, reply?.text], [[], "All pandas."]);
  assert.match(results.content[0].output.value, /^\{"rows":"[熊猫 ]+\n\[Cut short\.\]$/);
  assert.deepEqual(results.content[1].output, { type: "json", value: { rows: 3 } });
});

test("a tool's result that was edited can be sent again", async (t) => {
  const { chat, memory, plain } = await start(t);
  const [{ ask, answer }, calls] = [FORMS["ai-sdk"], [{ id: "call_1", input: {}, output: "The code is 4711" }]];
  const { ids } = await memory.add([user("Look it up"), ask(calls), ...answer(calls)], { conversation: "c" });
  await memory.update(ids[2], { text: "Withheld" });
  const { messages } = await memory.window("c", { format: "ai-sdk" });
  chat.replies.push("I cannot say.");
  await generateText({ model: plain, messages });
  assert.deepEqual(chat.requests[0].messages.at(-1), { role: "tool", tool_call_id: "call_1", content: "Withheld" });
});

test("what a window recalled is not stored either", async (t) => {
  const { chat, memory, model } = await start(t, { conversation: "copy" });
  await memory.add("My kayak is orange.", { conversation: "earlier" });
  await memory.add("What colour is my kayak?", { conversation: "c" });
  const { messages } = await memory.window("c", { format: "ai-sdk" });
  assert.match(messages.at(-1).content, /kayak is orange/);
  chat.replies.push("Orange.");
  await generateText({ model, messages });
  assert.deepEqual(await listed(memory, { filter: { conversation: "copy" } }), ["What colour is my kayak?", "Orange."]);
});

test("a memory that never answers holds the chat up only for the timeout", async (t) => {
  const silent = await connectMemory({ url: "http://127.0.0.1", token: "t", fetch: () => new Promise(() => {}) });
  const { chat, model, errors } = await start(t, { timeoutMs: 5 }, silent);
  chat.replies.push("Still here.");
  assert.equal((await generateText({ model, prompt: "Hello" })).text, "Still here.");
  assert.match(errors[0].message, /Recalling took over 5 ms/);
});

test("a misspelt or mistyped option is refused at once", async (t) => {
  const memory = await open(t, { embedder: false });
  for (const options of [
    { conversaton: "c" },
    { conversation: 1 },
    { recall: true },
    { timeoutMs: NaN },
    { onError: 1 },
  ]) {
    assert.throws(() => memoryMiddleware(memory, options), { code: "invalid_argument" });
  }
});
