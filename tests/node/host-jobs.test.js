import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deleteUser, listUsers, MemoryStore, openMemory } from "purrsist";
import { found, listed, open, refused } from "../support/memory.js";
import { inNewProcess } from "../support/process.js";
import { sealSegment } from "../support/store-segment.js";
import { listen } from "../support/server.js";
import { modelFolder, temporaryFolder } from "../support/setup.js";

const notes = (count) => Array.from({ length: count }, (_, i) => ({ role: "user", content: `Note number ${i}` }));
const byLength = (texts) => texts.map((text) => [1, text.length]);
const embedderOf = (embed) => ({ id: "lengths", dimensions: 2, embed });

/** A promise with its `resolve`. */
function signalled() {
  let resolve;
  return Object.assign(new Promise((r) => (resolve = r)), { resolve });
}

test("work is done in the background, in batches, with progress that ends complete", async (t) => {
  const [batches, steps, finished] = [[], [], signalled()];
  const keepAlive = setInterval(() => {}, 1000);
  t.after(() => clearInterval(keepAlive));
  const memory = await open(t, {
    embedder: embedderOf((texts) => (batches.push(texts.length), byLength(texts))),
    onProgress(step) {
      steps.push(step);
      if (step.done === step.total) finished.resolve();
      throw new Error("a faulty callback");
    },
  });
  await memory.add(notes(300));
  await finished;
  assert.ok(batches[0] > 1);
  assert.ok(steps[0].done < 300 && steps.every(({ total }) => total === 300), JSON.stringify(steps));
  assert.deepEqual(steps.at(-1), { stage: "index", done: 300, total: 300 });
});

test("a search is answered while the built-in model still has a backlog", async (t) => {
  const started = signalled();
  const memory = await open(t, { onProgress: ({ stage }) => stage === "index" && started.resolve() });
  await memory.add(notes(2000));
  const idle = refused(memory.idle(), "closed");
  await started;
  assert.ok((await memory.search("Note number 7")).pending > 0);
  await memory.close();
  await idle;
});

test("a model that failed to load is tried again at the next idle", async (t) => {
  const path = join(temporaryFolder(), "model");
  const memory = await open(t, { embedder: { path } });
  await memory.add("My kitten sleeps all day");
  await refused(memory.idle(), "model_unavailable");
  cpSync(modelFolder, path, { recursive: true, dereference: true });
  await memory.idle();
  assert.deepEqual(await found(memory, "drowsy cat"), ["My kitten sleeps all day"]);
  assert.deepEqual((await memory.stats()).errors, []);
});

test("opening, searching and closing do not wait for a download", async (t) => {
  const server = await listen(() => {});
  t.after(server.close);
  const memory = await open(t, { embedder: { url: server.url } });
  await memory.add("My kitten sleeps all day");
  assert.equal((await found(memory, "kitten")).length, 1);
  await memory.close();
});

test("an embedder that fails once does its work at the next idle", async (t) => {
  let embed = () => Promise.reject(new Error("out of order"));
  const memory = await open(t, { embedder: embedderOf((texts) => embed(texts)) });
  await memory.add(notes(3));
  await refused(memory.idle(), "embedder_failed", /out of order/);
  embed = byLength;
  await memory.idle();
  assert.equal((await memory.search("note")).pending, 0);
});

test("close abandons a stuck embedder and aborts the LLM, and the next memory does their work", async (t) => {
  const storage = new MemoryStore();
  const [embedding, asking] = [signalled(), signalled()];
  const never = new Promise(() => {});
  const stuck = await open(t, {
    storage,
    embedder: embedderOf(() => (embedding.resolve(), never)),
    llm: ({ signal }) => (asking.resolve(signal), never),
  });
  await stuck.add("I keep three hives of bees");
  const flush = refused(stuck.flush(), "closed");
  const [signal] = await Promise.all([asking, embedding]);
  await stuck.close();
  await flush;
  assert.equal(signal.aborted, true);

  let calls = 0;
  const next = await open(t, { storage, embedder: embedderOf(byLength), llm: () => (calls++, '{"facts":[]}') });
  await next.flush();
  assert.deepEqual([calls, (await next.search("bees")).pending], [1, 0]);
});

test("a process with a memory that was never closed ends by itself", async () => {
  const program = async (purrsist, path) => {
    const embedder = { id: "broken", dimensions: 2, embed: () => Promise.reject(new Error("no")) };
    const memory = await purrsist.openMemory({ storage: { path }, embedder, llm: () => "" });
    await memory.add("I keep three hives of bees");
    return memory.idle().catch((error) => error.code);
  };
  assert.equal(await inNewProcess(program, temporaryFolder()), "embedder_failed");
});

test("users in one store of the app's share nothing, and the last memory to close closes it", async () => {
  let closed = 0;
  const storage = Object.assign(new MemoryStore(), { close: () => void closed++ });
  const users = ["ad", "ada", "adam", "b", "猫"];
  const memories = await Promise.all(users.map((user) => openMemory({ user, storage, embedder: false })));
  for (const [i, memory] of memories.entries()) await memory.add(users[i]);
  assert.deepEqual(await listUsers({ storage }), users);
  await deleteUser("ada", { storage });
  assert.deepEqual(await listUsers({ storage }), users.toSpliced(1, 1));
  assert.deepEqual([await listed(memories[0]), await listed(memories[2])], [["ad"], ["adam"]]);
  for (const memory of memories) {
    assert.equal(closed, 0);
    await memory[Symbol.asyncDispose]();
  }
  assert.equal(closed, 1);
});

test("a store that throws or answers wrongly fails that call alone", async (t) => {
  const storage = new MemoryStore();
  const memory = await open(t, { storage, embedder: false });
  const faults = [
    ["commit", () => Promise.reject(new DOMException("no room", "QuotaExceededError")), "storage_full"],
    ["commit", () => undefined, "storage_failed"],
    ["get", (keys) => keys.map(() => "text"), "storage_failed"],
    ["get", () => Promise.reject(null), "storage_failed"],
  ];
  for (const [method, fault, code] of faults) {
    storage[method] = fault;
    await refused(memory.add("lost"), code);
    delete storage[method];
  }
  await memory.add("kept");
  assert.deepEqual(await listed(memory), ["kept"]);
});

test('each memory in storage "memory" starts empty, and is listed and deletable while it is open', async (t) => {
  const [first, second] = [await open(t, { embedder: false }), await open(t, { embedder: false })];
  await first.add("one");
  assert.deepEqual([await listed(second), await listUsers({ storage: "memory" })], [[], ["tester"]]);
  await deleteUser("tester", { storage: "memory" });
  await refused(first.list(), "user_deleted");
});

test("a full segment of vectors becomes a graph in a second thread", async () => {
  assert.equal(await inNewProcess(sealSegment), 1);
});
