// The workers that embed a backlog, seen as Node sees them: through the process's `worker` event.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openMemory } from "purrsist";
import { embedInPool } from "../../pkg/dist/jobs/pool.js";
import { loadModel } from "../../pkg/dist/model/node.js";
import { nodePlatform } from "../../pkg/dist/node/platform.js";
import { backlog } from "../support/backlog.js";
import { fillerTexts } from "../support/filler.js";
import { found, open, realModel, refused } from "../support/memory.js";
import { inNewProcess } from "../support/process.js";
import { files, listen } from "../support/server.js";
import { modelFolder, temporaryFolder } from "../support/setup.js";

const { signal } = new AbortController();

/** The threads that start during the test `t`. It ends only once they all have, so no test finds another's pool. */
function watchThreads(t, onStart = () => {}) {
  const threads = [];
  const alive = setInterval(() => {}, 1000);
  const note = (thread) => {
    threads.push(Object.assign(thread, { ended: once(thread, "exit") }));
    onStart(thread);
  };
  process.on("worker", note);
  t.after(async () => {
    process.off("worker", note);
    await Promise.all(threads.map(({ ended }) => ended));
    clearInterval(alive);
  });
  return threads;
}

test("workers give the very bytes that one thread gives, and end by themselves", async (t) => {
  const threads = watchThreads(t);
  const model = await loadModel(realModel);
  const single = (text) => new Uint8Array(model.embed([text])[0].buffer);
  const texts = [...fillerTexts.slice(0, 20), "", "我的猫叫小白 🐈", fillerTexts.slice(20, 40).join(" ")];
  let [vectors, here] = [[], 1];
  const embedHere = () => ((here += 1), new Promise((resolve) => setTimeout(resolve, 5, new Uint8Array())));
  while (here > 0) {
    assert.ok(
      threads.every(({ threadId }) => threadId > 0),
      "a worker died",
    );
    here = 0;
    vectors = await nodePlatform.embedInPool(realModel, { texts, pending: 10_000, workers: 2, signal, embedHere });
  }
  assert.equal(threads.length, 2);
  assert.deepEqual(vectors, texts.map(single));
});

test("a search and an add are answered while a worker holds the backlog, which outlives that worker", async (t) => {
  let hold;
  const held = new Promise((resolve) => (hold = resolve));
  const threads = watchThreads(t, (thread) => {
    const post = thread.postMessage.bind(thread);
    thread.postMessage = (message) => (message.method === "embed" ? hold() : post(message));
  });
  const memory = await open(t, { embeddingWorkers: 1 });
  await memory.add("My kitten sleeps all day");
  await memory.idle();
  assert.equal(threads.length, 0, "one message is no backlog");

  await memory.add(backlog(1000), { conversation: "import" });
  const events = [];
  const idle = memory.idle().then(() => events.push("idle"));
  await Promise.race([held, idle]);
  events.push((await found(memory, "drowsy cat"))[0]);
  await memory.forget({ conversation: "import" });
  await memory.add("We sailed to the island");
  events.push("added");
  await threads[0].terminate();
  await idle;
  assert.deepEqual(events, ["My kitten sleeps all day", "added", "idle"]);
  assert.equal((await found(memory, "boat trip"))[0], "We sailed to the island");
  assert.deepEqual((await memory.stats()).errors, []);
  assert.equal(threads.length, 1);
});

test("embeddingWorkers: 0 starts no worker, and a wrong count is refused", async (t) => {
  const threads = watchThreads(t);
  let progressed;
  const aJobDone = new Promise((resolve) => (progressed = resolve));
  const memory = await open(t, { embeddingWorkers: 0, onProgress: ({ done }) => done > 0 && progressed() });
  await memory.add(backlog(1000));
  await aJobDone;
  await memory.close();
  assert.equal(threads.length, 0);
  for (const embeddingWorkers of [-1, 1.5, 33, "2", false, null, NaN]) {
    await refused(openMemory({ storage: "memory", embeddingWorkers }), "invalid_argument", /embeddingWorkers.*0 to 32/);
  }
});

test("the pool is sized by cores and memory, and where no worker can start, the caller embeds", async () => {
  for (const [cores, gigabytes, expected] of [
    [1, 8, 0],
    [2, 8, 2],
    [4, 8, 3],
    [8, 2, 2],
    [8, 0.5, 0],
    [64, 64, 8],
  ]) {
    let tried = 0;
    const spawn = () => {
      tried += 1;
      throw new Error("No workers here");
    };
    const threads = { cores: () => cores, gigabytes: () => gigabytes, spawn };
    const job = {
      texts: ["three", "a"],
      pending: 100_000,
      signal,
      embedHere: async (text) => Uint8Array.of(text.length),
    };
    for (let jobs = 0; jobs < 2; jobs++) {
      const vectors = await embedInPool(threads, { path: `${cores} ${gigabytes}` }, job);
      assert.deepEqual(vectors, expected > 0 ? [Uint8Array.of(5), Uint8Array.of(1)] : undefined);
    }
    assert.equal(tried, expected, `${cores} cores and ${gigabytes} GB`);
  }
});

/** Ends, with no `close()`, as soon as a worker has given a vector or has ended. */
async function leaveABacklog({ openMemory }, url) {
  const { backlog } = await import("./tests/support/backlog.js");
  const memory = await openMemory({ storage: "memory", embedder: { url }, embeddingWorkers: 1 });
  const alive = setInterval(() => {}, 1000);
  const outcome = new Promise((resolve) =>
    process.on("worker", (thread) => {
      const emit = thread.emit.bind(thread);
      // A listener of the test's own would keep the process alive.
      thread.emit = (type, data) => {
        if (type === "exit") resolve("ended");
        if (type === "message" && data.result) resolve("embedded");
        return emit(type, data);
      };
    }),
  );
  await memory.add(backlog(3000));
  const result = await outcome;
  clearInterval(alive);
  process.on("exit", () => (process.exitCode = finished ? 1 : 0));
  let finished = false;
  memory.on("progress", ({ done, total }) => (finished = done === total));
  return result;
}

for (const [cache, outcome] of [
  ["a cache", "embedded"],
  ["no cache", "ended"],
]) {
  test(`with ${cache}, the model is downloaded once, and no worker keeps the process alive`, async (t) => {
    const server = await listen(files({ "/": modelFolder }));
    t.after(() => server.close());
    const folder = join(temporaryFolder(), "models");
    if (cache === "no cache") writeFileSync(folder, "a file, where the cache's folder should be");
    assert.equal(await inNewProcess(leaveABacklog, server.url, { env: { PURRSIST_MODEL_CACHE: folder } }), outcome);
    assert.deepEqual(server.paths, ["/vocab.txt", "/onnx/model_quantized.onnx"]);
  });
}
