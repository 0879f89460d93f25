// The `embedder` option, as an app meets it: other models, missing models and hosts that misbehave.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { fillerTexts } from "../support/filler.js";
import { filesHolding, found, open, refused } from "../support/memory.js";
import { inNewProcess } from "../support/process.js";
import { files, htmlFallback, listen } from "../support/server.js";
import { modelFolder, temporaryFolder } from "../support/setup.js";
import { PARAPHRASE, STATEMENT } from "../support/story.js";

const OTHER = "The invoice is due on Friday.";

/** An app's own embedder with 26 dimensions: how often each letter occurs. */
const letterCounts = {
  id: "letter-counts",
  dimensions: 26,
  embed: (texts) => texts.map((text) => [..."abcdefghijklmnopqrstuvwxyz"].map((c) => text.split(c).length - 1)),
};

async function addBoth(memory) {
  await memory.add(OTHER, { conversation: "work" });
  await memory.add(STATEMENT, { conversation: "home" });
}

test("a store opened with a model of another dimension is embedded again, and searchable meanwhile", async (t) => {
  const storage = { path: temporaryFolder() };
  const first = await open(t, { storage });
  await addBoth(first);
  await first.idle();
  await first.close();

  let release;
  const released = new Promise((resolve) => (release = resolve));
  const embedded = [];
  const embedder = {
    ...letterCounts,
    async embed(texts) {
      if (texts.some((text) => text.includes("overnight"))) await released;
      embedded.push(...texts);
      return letterCounts.embed(texts);
    },
  };
  const second = await open(t, { storage, embedder });
  const meanwhile = await second.search("sofa").finally(release);
  assert.equal(meanwhile.results[0].text, STATEMENT);
  assert.ok(meanwhile.pending > 0);
  await second.idle();
  for (const text of [STATEMENT, OTHER]) assert.ok(embedded.some((passage) => passage.includes(text)));
  assert.equal((await second.search("sofa")).pending, 0);
  await second.close();

  const third = await open(t, { storage });
  await third.idle();
  assert.equal((await found(third, PARAPHRASE))[0], STATEMENT);
});

test("when the model cannot be loaded, text is kept, keywords find it, and idle and stats say why", async (t) => {
  const storage = { path: temporaryFolder() };
  const memory = await open(t, { storage, embedder: { path: join(temporaryFolder(), "no-model-here") } });
  await addBoth(memory);

  const { results, pending } = await memory.search("sofa cushion");
  assert.equal(results[0].text, STATEMENT);
  assert.ok(pending > 0);
  await refused(() => memory.idle(), "model_unavailable", /no-model-here/);
  assert.match((await memory.stats()).errors.find(({ code }) => code === "model_unavailable").message, /no-model-here/);
  await memory.close();

  const mended = await open(t, { storage });
  await mended.idle();
  assert.equal((await found(mended, PARAPHRASE))[0], STATEMENT);
});

test("a model URL that answers with a web page is a clear error, and only the real files are ever cached", async (t) => {
  let handle = htmlFallback;
  const host = await listen((request, response) => handle(request, response));
  t.after(host.close);
  const cache = temporaryFolder();
  const attempt = () =>
    inNewProcess(
      async ({ openMemory }, url) => {
        const memory = await openMemory({ user: "alice", storage: "memory", embedder: { url } });
        await memory.add("A message to embed.");
        return memory.idle().catch(({ code, message }) => ({ code, message }));
      },
      `${host.url}/model/`,
      { env: { PURRSIST_MODEL_CACHE: cache } },
    );

  const error = await attempt();
  assert.equal(error.code, "model_invalid");
  assert.match(error.message, /HTML|web page/);
  assert.ok(error.message.includes(host.url), error.message);
  assert.deepEqual(filesHolding(cache, ""), []);

  handle = files({ "/model/": modelFolder });
  assert.equal(await attempt(), null);
  assert.notDeepEqual(filesHolding(cache, ""), []);

  const requests = host.paths.length;
  assert.equal(await attempt(), null);
  assert.equal(host.paths.length, requests, "the second load comes from the cache");
});

test("messages embedded one at a time score exactly as they do embedded in one batch", async (t) => {
  const messages = [...fillerTexts.slice(0, 20), fillerTexts.slice(20, 28).join(" "), "Ok", STATEMENT].map(
    (content, n) => ({ role: "user", content, id: `m${n}`, at: 1_750_000_000_000 + n }),
  );
  const [alone, batched] = [await open(t), await open(t)];
  for (const message of messages) {
    await alone.add([message], { conversation: "c" });
    await alone.idle();
  }
  await batched.add(messages, { conversation: "c" });
  await batched.idle();

  const scores = async (memory) =>
    (await memory.search(PARAPHRASE, { limit: 50, now: "2026-01-01" })).results.map(({ id, score }) => [id, score]);
  assert.ok((await scores(alone)).length > 0);
  assert.deepEqual(await scores(alone), await scores(batched));
});

test("without an embedder, keywords match by stem and in Chinese, and nothing is pending", async (t) => {
  const memory = await open(t, { embedder: false });
  await addBoth(memory);
  await memory.add("我下周要去青岛出差。", { conversation: "travel" });
  await memory.idle();
  assert.equal((await found(memory, "chewing puppies"))[0], STATEMENT);
  assert.equal((await found(memory, "青岛"))[0], "我下周要去青岛出差。");
  assert.equal((await memory.search("invoice")).pending, 0);
});

const BROKEN_EMBEDDERS = {
  throws: () => Promise.reject(new Error("out of order")),
  "returns too few vectors": () => [],
  "returns vectors of the wrong size": (texts) => texts.map(() => [1, 2, 3]),
  "returns NaN": (texts) => texts.map(() => Array(26).fill(Number.NaN)),
};

for (const [fault, embed] of Object.entries(BROKEN_EMBEDDERS)) {
  test(`an app's embedder that ${fault} fails idle and leaves keyword search working`, async (t) => {
    const memory = await open(t, { embedder: { ...letterCounts, embed } });
    await addBoth(memory);
    await refused(() => memory.idle(), "embedder_failed");
    assert.equal((await found(memory, "invoice"))[0], OTHER);
  });
}
