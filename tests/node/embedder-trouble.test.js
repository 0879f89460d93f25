// Embedders with limits that nobody stated, and models that are away for a while.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "../support/facts.js";
import { fillerTexts } from "../support/filler.js";
import { found, open, refused } from "../support/memory.js";
import { files, listen } from "../support/server.js";
import { modelFolder, temporaryFolder } from "../support/setup.js";
import { PARAPHRASE, STATEMENT } from "../support/story.js";

process.env.PURRSIST_MODEL_CACHE = temporaryFolder();

const notes = (count) =>
  Array.from({ length: count }, (_, n) => ({ content: fillerTexts[n % fillerTexts.length].slice(0, 60) }));

/** An embedder that throws when `refuses` says so. `calls` has whether it did, for each call. */
function picky(refuses) {
  const calls = [];
  const embed = (texts) => {
    calls.push(refuses(texts));
    if (calls.at(-1)) throw new Error("Bad request");
    return texts.map((text) => [1, text.length]);
  };
  return { calls, embedder: { id: "picky", dimensions: 2, embed } };
}

for (const [limit, refuses] of Object.entries({
  "32 texts": (texts) => texts.length > 32,
  "10 texts": (texts) => texts.length > 10,
  "one text": (texts) => texts.length > 1,
  "500 characters": (texts) => texts.join("").length > 500,
})) {
  test(`an embedder that takes at most ${limit} embeds everything, and is seldom sent more`, async (t) => {
    const { calls, embedder } = picky(refuses);
    const memory = await open(t, { embedder });
    await memory.add(notes(300));
    await memory.idle();
    await memory.search("Which garden, kitchen or railway station did we talk about?");
    const { vectors, errors } = await memory.stats();
    assert.deepEqual([vectors, errors], [300, []]);
    const failures = calls.filter(Boolean).length;
    assert.ok(failures <= 6 + calls.length / 20, `${failures} of ${calls.length} calls failed`);
  });
}

test("a text that the embedder refuses is told of, holds up no other, and gets its vector once it is taken", async (t) => {
  let forbids = true;
  const { embedder } = picky((texts) => forbids && texts.some((text) => /forbidden/i.test(text)));
  const memory = await open(t, { embedder });
  const errors = [];
  memory.on("error", ({ code }) => errors.push(code));
  await memory.add([...notes(40), { content: "Forbidden word" }, ...notes(40)]);
  await refused(memory.idle(), "embedder_failed", /Bad request/);
  const { vectors, pending } = await memory.stats();
  assert.deepEqual([vectors, pending.embed, errors], [80, 1, ["embedder_failed"]]);
  assert.equal((await found(memory, "forbidden"))[0], "Forbidden word");
  forbids = false;
  await until(async () => (await memory.stats()).errors.length === 0);
  assert.equal((await memory.stats()).vectors, 81);
});

test("an embedder with a quota keeps what it has made, and costs no text its vector", async (t) => {
  let quota;
  const { embedder } = picky((texts) => texts.join("").length > quota || ((quota -= texts.join("").length), false));
  const memory = await open(t, { embedder });
  quota = 1000;
  await memory.add(notes(60));
  await refused(memory.idle(), "embedder_failed");
  const { vectors } = await memory.stats();
  assert.ok(vectors >= 16 && vectors < 60, `${vectors} vectors`);
  quota = Infinity;
  await memory.idle();
  const near = await memory.nearest("Any text", { limit: 100 });
  assert.equal(near.filter(({ cosine }) => cosine > 0.9).length, 60);
});

test("an embedder that is down costs no text its vector, and gets whole batches when it is back", async (t) => {
  let down = true;
  const { calls, embedder } = picky(() => down);
  const memory = await open(t, { embedder });
  await memory.add(notes(30));
  await refused(memory.idle(), "embedder_failed");
  assert.equal((await memory.stats()).pending.embed, 30);
  [down, calls.length] = [false, 0];
  await memory.idle();
  assert.ok(calls.length <= 6, `${calls.length} calls`);
});

async function recoversByItself(t, embedder, mend) {
  const memory = await open(t, { embedder });
  await memory.add(STATEMENT);
  await until(async () => (await memory.stats()).errors.length > 0);
  mend();
  await until(async () => (await memory.stats()).vectors === 1);
  assert.deepEqual([await found(memory, PARAPHRASE), (await memory.stats()).errors], [[STATEMENT], []]);
}

test("a download that failed is tried again by itself", async (t) => {
  let handle = (_, response) => response.writeHead(503).end();
  const host = await listen((request, response) => handle(request, response));
  t.after(host.close);
  await recoversByItself(t, { url: `${host.url}/model/` }, () => (handle = files({ "/model/": modelFolder })));
});

test("a model's folder that was missing is read again by itself", async (t) => {
  const path = join(temporaryFolder(), "model");
  await recoversByItself(t, { path }, () => cpSync(modelFolder, path, { recursive: true, dereference: true }));
});
