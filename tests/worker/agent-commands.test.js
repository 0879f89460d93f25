// The middleware and Anthropic's memory tool through `connectMemory`, under the Worker's limits.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connectMemory } from "purrsist";
import { memoryFiles } from "purrsist/tools";
import { assertFailure, post, tokenFor, useWorker } from "../support/http-api.js";
import { listed, refused } from "../support/memory.js";
import { assistant, fail, start, succeed, user } from "../support/middleware.js";
import { rareWords } from "./app/start.js";

const worker = useWorker(() => ({ vars: { PURRSIST_MAX_MEMORY_BYTES: 500_000 } }));
const connect = async (name) => connectMemory({ url: worker.url, token: await tokenFor(name) });
const chatOf = async (t, name) => start(t, { conversation: "c", timeoutMs: Infinity }, await connect(name));

test("an erased message stays erased through another connection, with a history too large to send", async (t) => {
  const history = Array.from({ length: 1200 }, (_, n) => (n % 2 ? assistant : user)(`${n} ${"x".repeat(2000)}`));
  const first = await chatOf(t, "long");
  await fail(first, { messages: [...history, user("My door code is 4711")] });
  assert.equal((await first.memory.forget({ conversation: "c" })).messages, 1);
  const second = await chatOf(t, "long");
  const messages = [...history.slice(2), user("My door code is 4711"), user("Never mind")];
  await succeed(second, { messages }, "All right.");
  assert.deepEqual([await listed(second.memory), second.errors], [["Never mind", "All right."], []]);
});

test("a user whose first write is an exchange or a file is listed", async (t) => {
  await succeed(await chatOf(t, "chatter"), { prompt: "Hello" }, "Hi.");
  await memoryFiles(await connect("filer")).create({ path: "/memories/a", file_text: "a" });
  await memoryFiles(await connect("viewer")).view({ path: "/memories" });
  const response = await fetch(`${worker.url}/v1/entities/`, { headers: { authorization: `Token ${worker.secret}` } });
  const names = (await response.json()).results.map(({ name }) => name);
  assert.deepEqual(
    ["chatter", "filer", "viewer"].map((name) => names.includes(name)),
    [true, true, false],
  );
});

test("a full memory takes no exchange and no file, but its files can be viewed and deleted", async (t) => {
  const chat = await chatOf(t, "full");
  const [files, path] = [memoryFiles(chat.memory), "/memories/plan.md"];
  await files.create({ path, file_text: "Ferry" });
  const fill = async () => {
    for (let n = 0; n < 500; n++) await chat.memory.add(rareWords(n, 200));
  };
  await refused(fill, "storage_full");
  await succeed(chat, { prompt: "Hello" }, "Hi.");
  assert.deepEqual(new Set(chat.errors.map(({ code }) => code)), new Set(["storage_full"]));
  await refused(files.insert({ path, insert_line: 0, insert_text: "Train" }), "storage_full");
  await refused(files.rename({ old_path: path, new_path: "/memories/b" }), "storage_full");
  assert.match(await files.view({ path }), /1\tFerry$/);
  assert.equal(await files.delete({ path }), `Deleted ${path}.`);
});

test("an exchange that is too long or malformed is refused by name", async () => {
  const send = async (body) => post(worker, "storeExchange", await tokenFor("clumsy"), body);
  assertFailure(await send({ messages: Array(1001).fill(user("a")) }), 413, "limit_exceeded", /1000/);
  assertFailure(await send({ messages: [7] }), 400, "invalid_argument", /messages\[0\]/);
  assertFailure(await send({ messages: [], reply: { content: "a", id: "b" } }), 400, "invalid_argument", /reply.*id/);
});
