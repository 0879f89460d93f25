// Above a few thousand passages, signs propose and soft matching is bounded. These hold that to the exact answers.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { MemoryStore, openMemory } from "purrsist";

const [DIMENSIONS, COUNT, TOPICS] = [384, 5000, 400];

/** Each word has a direction of its own, and a text is the sum of its words'. */
const directions = new Map();
function vectorOf(text) {
  const sum = new Float32Array(DIMENSIONS);
  for (const word of text.split(" ")) {
    if (!directions.has(word)) {
      let state = [...word].reduce((hash, letter) => Math.imul(hash, 31) + letter.codePointAt(0), 7);
      const next = () => ((state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x9e3779b9) >>> 0) / 2 ** 32 - 0.5;
      directions.set(word, Float32Array.from(sum, next));
    }
    directions.get(word).forEach((value, i) => (sum[i] += value));
  }
  const length = Math.hypot(...sum);
  return sum.map((value) => value / length);
}

const word = (n) => `zq${[...String(n)].map((digit) => "bcdfghjklm"[digit]).join("")}x`;
const texts = Array.from({ length: COUNT }, (_, n) =>
  [1, 7, 31].map((step) => word(((n * step) % 4999) % TOPICS)).join(" "),
);
const messages = texts.map((content, n) => ({ id: `${n}`, content, metadata: { half: n % 2 }, at: n * 3_600_000 }));
const embedder = { id: "sums", dimensions: DIMENSIONS, embed: (all) => all.map(vectorOf) };
const storage = new MemoryStore();
const memory = await openMemory({ storage, embedder });
await memory.add(messages);
await memory.idle();
after(() => memory.close());

const vectors = texts.map(vectorOf);
function exactCosines(query, keep = () => true) {
  const own = vectorOf(query);
  const cosines = vectors.filter((_, n) => keep(n)).map((vector) => vector.reduce((sum, v, i) => sum + v * own[i], 0));
  return cosines.toSorted((a, b) => b - a).slice(0, 10);
}

test("nearest finds the cosines that an exact scan finds, with and without a filter", async () => {
  for (const query of [texts[17], `${word(3)} ${word(250)}`, word(399)]) {
    for (const half of [undefined, 1]) {
      const found = await memory.nearest(query, half && { filter: { metadata: { half } } });
      const expected = exactCosines(query, (n) => !half || n % 2 === half);
      assert.equal(found.length, 10);
      found.forEach(({ cosine }, n) => assert.ok(Math.abs(cosine - expected[n]) < 0.01, `${query}: ${n}`));
    }
  }
});

test("nearest says why it cannot work without an embedder or a text", async () => {
  const plain = await openMemory({ storage: "memory", embedder: false });
  await assert.rejects(plain.nearest("a cat"), { code: "model_unavailable" });
  await assert.rejects(memory.nearest(" "), { code: "invalid_argument" });
  await plain.close();
});

test("a search finds its words and its period, the same after reopening and beside hidden records", async () => {
  const options = { now: "1971-01-01", explain: true };
  const queries = [texts[4321], `${word(12)} in March 1970`];
  const results = (open) => Promise.all(queries.map((query) => open.search(query, options)));
  const [byWords, byPeriod] = await results(memory);
  assert.equal(byWords.results[0].text, texts[4321]);
  assert.match(byPeriod.results[0].at, /^1970-03/);
  assert.ok(byPeriod.results[0].text.includes(word(12)));

  await memory.add(texts.slice(0, 1500), { scope: "play" });
  await memory.idle();
  const reopened = await openMemory({ storage, embedder });
  assert.deepEqual(await results(reopened), [byWords, byPeriod]);
  await reopened.close();
});

test("after an edit in a crowded period, a live memory and a reopened one rank alike", async () => {
  await memory.update("20", { text: `${word(5)} ${word(6)} ${word(7)}` });
  await memory.idle();
  const reopened = await openMemory({ storage, embedder });
  const all = (open) => open.search(`${word(12)} in 1970`, { now: "1971-01-01", limit: 100, explain: true });
  assert.deepEqual(await all(reopened), await all(memory));
  const why = (open) => open.why(`${word(12)} in 1970`, "20", { now: "1971-01-01" });
  assert.deepEqual(await why(reopened), await why(memory));
  await reopened.close();
});

test("a small cache and a forced scan change no result", async () => {
  const all = (open) => open.search(`${word(12)} ${word(80)}`, { now: "1971-01-01", limit: 50, explain: true });
  for (const options of [{ cacheBytes: 0 }, { cacheBytes: 64_000_000 }, { vectorIndex: "scan" }]) {
    const other = await openMemory({ storage, embedder, ...options });
    assert.deepEqual(await all(other), await all(memory));
    assert.deepEqual(await all(other), await all(memory));
    await other.close();
  }
});

test("a wrong vectorIndex or cacheBytes is refused by name", async () => {
  for (const options of [{ vectorIndex: "ivf" }, { cacheBytes: -1 }, { cacheBytes: "8 MB" }, { cacheBytes: NaN }]) {
    const message = new RegExp(Object.keys(options)[0]);
    await assert.rejects(openMemory({ storage: "memory", embedder, ...options }), {
      code: "invalid_argument",
      message,
    });
  }
});
