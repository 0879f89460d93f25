// A server that opens a memory for each request, and one that keeps them open.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { deleteUser, keepOpen, MemoryStore, openMemory } from "purrsist";
import { BEES, facts, LEEDS, PORTO, story, until } from "../support/facts.js";
import { holdNextCall, scriptedLlm } from "../support/llm.js";
import { found, listed, realModel, refused } from "../support/memory.js";
import { inNewProcess } from "../support/process.js";
import { files, listen } from "../support/server.js";
import { modelFolder, temporaryFolder } from "../support/setup.js";
import { PARAPHRASE, STATEMENT } from "../support/story.js";

process.env.PURRSIST_MODEL_CACHE = temporaryFolder();

/** `request` opens the memory, uses it and closes it. `peek` does so with no model, and so does no work. */
async function server(t, { script, llm: settings, ...given } = {}) {
  const llm = script && (await scriptedLlm(script));
  if (llm) t.after(llm.close);
  const bare = { user: "alice", storage: given.storage ?? { path: temporaryFolder() }, embedder: false };
  const serve = (options) => async (work, closing) => {
    const memory = await openMemory(options);
    return work(memory).finally(() => memory.close(closing));
  };
  const options = { ...bare, ...given, llm: llm && { ...llm.settings, ...settings } };
  return { llm, options, request: serve(options), peek: serve({ ...bare, consolidate: false }) };
}

for (const [name, storage] of Object.entries({ SQLite: undefined, "an app's store": new MemoryStore() })) {
  test(`what one request adds to ${name}, the next finds by meaning`, async (t) => {
    const { request } = await server(t, { embedder: realModel, storage });
    await request((memory) => memory.add(["The invoice is due on Friday.", STATEMENT].map((content) => ({ content }))));
    const { results, pending } = await request((memory) => memory.search(PARAPHRASE));
    assert.deepEqual([results[0].text, pending], [STATEMENT, 0]);
  });
}

test("a process that serves one request and ends leaves its vectors", async (t) => {
  const { options, peek } = await server(t, { embedder: realModel });
  const program = async (purrsist, given) => {
    const memory = await purrsist.openMemory(given);
    await memory.add("My kitten sleeps all day");
    await memory.close();
  };
  await inNewProcess(program, options);
  assert.equal((await peek((memory) => memory.stats())).vectors, 1);
});

test("the model's download outlives the request that began it", async (t) => {
  const serve = files({ "/model/": modelFolder });
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const host = await listen((request, response) => released.then(() => serve(request, response)));
  t.after(host.close);
  const { request } = await server(t, { embedder: { url: `${host.url}/model/` } });
  await request((memory) => memory.add(STATEMENT));
  release();
  await until(async () => (await request((memory) => memory.stats())).vectors === 1);
  assert.equal((await request((memory) => found(memory, PARAPHRASE)))[0], STATEMENT);
  assert.equal(new Set(host.paths).size, host.paths.length, "no file is fetched twice");
});

test("facts arrive and replace each other, and no call is wasted", async (t) => {
  const script = { ...story(), intercept: () => sleep(100) };
  const { llm, request, peek } = await server(t, { script, llm: { quietMs: 0 }, embedder: realModel });
  for (const [{ said, at }, fact] of [LEEDS, PORTO].map((news) => [news, news.fact])) {
    await request((memory) => memory.add(said, { at }));
    await until(async () => (await peek(facts)).join() === fact);
  }
  assert.deepEqual([llm.calls.length, (await peek((memory) => memory.stats())).llm.calls], [3, 3]);
});

test("a call that takes longer than close waits goes on, and its facts are stored", async (t) => {
  const script = story();
  const { llm, request, peek } = await server(t, { script, llm: { quietMs: 0 } });
  const held = holdNextCall(script);
  await request((memory) => memory.add(BEES.said));
  await held.arrived;
  await request((memory) => memory.add("Good night"));
  assert.equal(llm.calls.length, 1);
  held.release();
  await until(async () => (await peek(facts)).join() === BEES.fact);
});

test("a call that outlasts close can still be aborted", async (t) => {
  let signal;
  const llm = { complete: (request) => ((signal = request.signal), new Promise(() => {})), quietMs: 0 };
  const { options } = await server(t);
  const memory = await openMemory({ ...options, llm });
  await memory.add(BEES.said);
  await memory.close();
  assert.equal(signal.aborted, false);
  await memory.close({ abort: true });
  assert.equal(signal.aborted, true);
});

test("an embedder that hangs in a closed memory does not keep the next request from its vectors", async (t) => {
  let calls = 0;
  const embed = (texts) => (calls++ === 0 ? new Promise(() => {}) : texts.map((text) => [1, text.length]));
  const { request } = await server(t, { embedder: { id: "lengths", dimensions: 2, embed } });
  await request((memory) => memory.add("Hello"));
  await request((memory) => until(async () => (await memory.stats()).vectors === 1));
});

test("the cap holds when calls end, and when each is aborted", async (t) => {
  for (const abort of [false, true]) {
    const script = { ...story(), intercept: () => (abort ? new Promise(() => {}) : undefined) };
    const { llm, request, peek } = await server(t, { script, llm: { quietMs: 0, maxCallsPerDay: 3 } });
    for (let n = 0; n < 10; n++) {
      const work = async (memory) => {
        await memory.add(`Message ${n}`);
        await until(() => llm.calls.length > Math.min(n, 2));
        await sleep(40);
      };
      await request(work, { abort });
    }
    assert.deepEqual([llm.calls.length, (await peek((memory) => memory.stats())).llm.calls], [3, 3]);
  }
});

test("a quiet time that passed while the memory was closed counts, for facts and for consolidation", async (t) => {
  const settings = { script: story(), llm: { quietMs: 400 }, consolidate: { idleMs: 400 } };
  const { request, peek } = await server(t, settings);
  const profile = async (memory) => (await memory.blocks({ name: "profile" }))[0].text;
  await request((memory) => memory.add(BEES.said));
  await sleep(450);
  await request((memory) => memory.add("Hello again"));
  assert.deepEqual(await peek(facts), [BEES.fact]);
  await sleep(450);
  await request((memory) => memory.add("And again"));
  assert.match(await peek(profile), /keeps bees/);
});

test("a Retry-After holds for the requests that follow", async (t) => {
  const script = { intercept: () => ({ status: 429, headers: { "retry-after": "600" } }) };
  const { llm, request } = await server(t, { script, llm: { quietMs: 0 } });
  for (let n = 0; n < 5; n++) await request((memory) => memory.add(`Message ${n}`));
  assert.equal(llm.calls.length, 1);
});

/** Memories that are kept open, with a count of those that are open now and of all the openings. */
function kept(t, max) {
  const storage = { path: temporaryFolder() };
  const counts = { open: 0, most: 0, openings: 0 };
  const open = async (user) => {
    if (user === "nobody") throw new Error("No such account");
    counts.openings++;
    counts.most = Math.max(counts.most, ++counts.open);
    const memory = await openMemory({ user, storage, embedder: false });
    const close = memory.close.bind(memory);
    let isOpen = true;
    return Object.assign(memory, { close: (options) => ((counts.open -= isOpen), (isOpen = false), close(options)) });
  };
  const memories = keepOpen(open, { max });
  t.after(memories.close);
  return { memories, counts, storage };
}

test("keepOpen serves many users at once within its bound, and mixes none", async (t) => {
  const { memories, counts } = kept(t, 3);
  const users = Array.from({ length: 12 }, (_, n) => `user ${n}`);
  await Promise.all([...users, ...users].map((user) => memories.use(user, (memory) => memory.add(user))));
  for (const user of users) assert.deepEqual(await memories.use(user, listed), [user, user]);
  await memories.close();
  assert.deepEqual([counts.most, counts.open], [3, 0]);
  await refused(memories.use("user 0", listed), "closed");
});

test("keepOpen leaves no more than its bound to finish a call, and aborts them when asked", async () => {
  const [storage, signals] = [{ path: temporaryFolder() }, []];
  const llm = { complete: ({ signal }) => (signals.push(signal), new Promise(() => {})), quietMs: 0 };
  const memories = keepOpen((user) => openMemory({ user, storage, embedder: false, llm }), { max: 2 });
  for (let n = 1; n <= 8; n++) {
    await memories.use(`user ${n}`, (memory) => memory.add("Hello").then(() => until(() => signals.length === n)));
  }
  const running = () => signals.filter(({ aborted }) => !aborted).length;
  assert.equal(running(), 4);
  await memories.close({ abort: true });
  assert.equal(running(), 0);
});

test("keepOpen closes the memory that was used longest ago", async (t) => {
  const { memories, counts } = kept(t, 2);
  for (const user of ["ana", "ben", "ana", "cy", "ana"]) await memories.use(user, listed);
  assert.equal(counts.openings, 3);
});

test("keepOpen goes on after a failed opening, failed work and a deleted user, and needs a user", async (t) => {
  const { memories, storage } = kept(t, 1);
  await assert.rejects(memories.use("nobody", listed), /No such account/);
  await assert.rejects(
    memories.use("ana", (memory) => memory.add("Hello").then(() => assert.fail("mine"))),
    /mine/,
  );
  await deleteUser("ana", { storage });
  assert.deepEqual(await memories.use("ana", listed), []);
  await refused(memories.use(undefined, listed), "invalid_argument", /user/);
  assert.throws(() => keepOpen(openMemory, { max: 0 }), { code: "invalid_argument" });
});
