import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { MemoryStore } from "purrsist";
import { BEES, facts, story, until, withLlm } from "../support/facts.js";
import { holdNextCall, scriptedLlm } from "../support/llm.js";
import { filesHolding, listed, open, refused } from "../support/memory.js";
import { inNewProcess } from "../support/process.js";
import { letters } from "../support/reference.js";
import { temporaryFolder } from "../support/setup.js";
import { folderStorage } from "../../pkg/dist/store/folder.js";
import { assertAgreed, ownFacts, WRITERS, writeWithOthers } from "../support/writers.js";

const onDisk = () => ({ user: "ada", storage: { path: temporaryFolder() }, embedder: false });

test("four processes that write at once end with the same contents, and each job is run by one", async (t) => {
  const llm = await scriptedLlm({ extract: ownFacts });
  t.after(llm.close);
  const options = { ...onDisk(), llm: llm.settings };
  const program = `({ openMemory }, input) => (${writeWithOthers})(openMemory, input)`;
  assertAgreed(await Promise.all(WRITERS.map((name) => inNewProcess(program, { name, options }))), llm);
});

test("another process's write raises change and wakes the jobs, and new vectors raise nothing", async (t) => {
  const options = onDisk();
  const embedded = [];
  const embed = (texts) => (embedded.push(...texts), letters.embed(texts));
  const worker = await open(t, { ...options, embedder: { ...letters, embed } });
  await worker.add("The first vector names the model.");
  await worker.idle();
  const [watcher, changes] = [await open(t, options), []];
  watcher.on("change", (change) => changes.push(change));

  await inNewProcess(async ({ openMemory }, given) => (await openMemory(given)).add("The ferry is late."), options);
  await until(() => embedded.includes("The ferry is late.") && changes.length > 0);
  await worker.idle();
  await sleep(600);
  assert.deepEqual(changes, [{ origin: "elsewhere", ids: [(await watcher.list()).items[1].id] }]);
});

test("after deleteUser in another process, a job in flight writes nothing, and calls say why", async (t) => {
  const [script, where] = [story(), onDisk()];
  const { memory } = await withLlm(t, script, where);
  const call = holdNextCall(script);
  await memory.add(BEES.said);
  const flushed = refused(() => memory.flush(), "user_deleted");
  await call.arrived;

  await inNewProcess((purrsist, { user, storage }) => purrsist.deleteUser(user, { storage }), where);
  const store = await folderStorage(where.storage.path).open(where.user);
  t.after(() => store.close());
  const everything = () => store.scan({ start: Uint8Array.of(0), end: Uint8Array.of(255), limit: 100 });
  const left = await everything();
  call.release();
  await flushed;
  await refused(() => facts(memory), "user_deleted", /deleted.*Open it again/);
  await memory.close();
  assert.deepEqual(await everything(), left);
  assert.deepEqual(filesHolding(where.storage.path, "bees"), []);
});

test("a record that another handle adds in the middle of a reload costs this one's add nothing", async (t) => {
  const store = new MemoryStore();
  const other = await open(t, { storage: store, embedder: false });
  let meanwhile;
  const storage = {
    get: (keys) => store.get(keys),
    commit: (batch) => store.commit(batch),
    async scan(range) {
      const act = meanwhile;
      meanwhile = undefined;
      await act?.();
      return store.scan(range);
    },
  };
  const memory = await open(t, { storage, embedder: false });
  await memory.add("gone");
  await memory.idle();
  await other.clear();
  await other.add("first");
  meanwhile = () => other.add("second");
  await memory.add("third");
  assert.deepEqual(await listed(memory), ["first", "second", "third"]);
});
