// Converted models against their references, and as an app meets them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { Tokenizer } from "tokenizers";
import { build } from "../../pkg/dist/model/converted.js";
import { MULTILINGUAL } from "../../pkg/dist/model/multilingual.js";
import { loadModel } from "../../pkg/dist/model/node.js";
import { fastestTwin, shardsUrl } from "../../pkg/dist/model/twins.js";
import { found, open } from "../support/memory.js";
import { E5, e5Folder, hubFolder, multilingualFolder, publishedFolder } from "../support/models.js";
import { inNewProcess } from "../support/process.js";
import { files, listen } from "../support/server.js";
import { temporaryFolder } from "../support/setup.js";

const [whole, cut] = [await multilingualFolder(), await multilingualFolder(["han", "latin"])];
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "purrsist-model.json")));

// Before this process turns on the relaxed SIMD that Node 20 keeps behind a flag.
const [e5, cutModel] = [await loadModel({ path: await e5Folder() }), await loadModel({ path: cut })];
if (fastestTwin() !== "relaxed") setFlagsFromString("--experimental-wasm-relaxed-simd");

async function start(folder, twin) {
  // The query gives each its own instance of the glue code.
  const glue = await import(`../../pkg/wasm/shards.js?${twin}&${encodeURIComponent(folder)}`);
  const { memory } = glue.initSync({ module: readFileSync(shardsUrl(twin)) });
  return { ...(await build(manifestOf(folder), glue, ({ name }) => [readFileSync(join(folder, name))])), memory };
}

const plain = await start(whole, "plain");

const REFERENCE = JSON.parse(readFileSync(new URL("../support/reference-vectors.json", import.meta.url)));
const TEXTS = Object.keys(REFERENCE[MULTILINGUAL.repository]);

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
function closeness(vector, { repository }, text) {
  const expected = new Int8Array(Buffer.from(REFERENCE[repository][text], "base64"));
  return dot(vector, expected) / Math.sqrt(dot(expected, expected));
}

test("token ids equal those of Hugging Face's tokenizer", async (t) => {
  const reference = Tokenizer.fromFile(join(await publishedFolder(), "tokenizer.json"));
  reference.disableTruncation();
  reference.disablePadding();
  const compare = async (text) =>
    assert.deepEqual([...plain.encoder.tokenize(text)], (await reference.encode(text)).getIds(), JSON.stringify(text));
  const AWKWARD = [
    "",
    " \r\n\t",
    "𠮷野家ｆｕｌｌ　ｗｉｄｔｈ ｶﾞｷﾞ ㍿ ① ﬁ ™ ﷺ",
    "cafe\u0301 e\u0301\u0302 か\u3099 \u1112\u1161\u11ab İSTANBUL",
    "👨‍👩‍👧 ❤️ 🇵🇹 1️⃣ 𓀀𓀁x𓀂",
    "\u0001a\0b\u200bc\ufffdd\u0085e\u00a0f\ufeffg",
    "a<s>b </s> <mask> <unk><pad> <s ＜s＞ ▁a▁▁b ▁",
  ];

  await t.test("on sentences and awkward text", async () => {
    for (const text of [...TEXTS, ...AWKWARD]) await compare(text);
  });

  await t.test("on runs of one character, whose spellings tie", async () => {
    for (const unit of ".!-_*=019axz哈啊。ㅋ") for (let n = 1; n < 30; n++) await compare(unit.repeat(n));
  });

  await t.test("on every character of the first three planes, inside a word", async () => {
    for (let page = 0; page < 0x300; page++) {
      await compare(
        Array.from({ length: 256 }, (_, i) => `a${String.fromCodePoint(page * 256 + i)}`)
          .join(" ")
          .toWellFormed(),
      );
    }
  });

  await t.test("on random mixtures of scripts", async () => {
    const characters = [...[...TEXTS, ...AWKWARD].join(" ")];
    let seed = 1;
    const random = (end) => (seed = (seed * 48_271) % 2_147_483_647) % end;
    for (let round = 0; round < 1000; round++) {
      await compare(Array.from({ length: random(60) }, () => characters[random(characters.length)]).join(""));
    }
  });
});

test("vectors have a cosine of at least 0.99 with sentence-transformers', in both builds, whole or cut", async (t) => {
  const inCut = TEXTS.filter((text) => /^[\p{sc=Han}\p{sc=Latin}\p{sc=Common}]+$/u.test(text));
  assert.ok(inCut.length > 10);
  for (const [name, model, texts] of [
    ["whole, plain", plain, TEXTS],
    ["whole, relaxed", await start(whole, "relaxed"), TEXTS],
    ["cut, plain", await start(cut, "plain"), inCut],
    ["cut, relaxed", await start(cut, "relaxed"), inCut],
  ]) {
    const cosines = texts.map((text) => closeness(model.embedOne(text, "passage"), MULTILINGUAL, text));
    const [mean, worst] = [cosines.reduce((a, b) => a + b) / texts.length, Math.min(...cosines)];
    const memory = `${(model.memory.buffer.byteLength / 1e6).toFixed(0)} MB of linear memory`;
    t.diagnostic(`${name}: ${texts.length} texts, mean ${mean.toFixed(4)}, worst ${worst.toFixed(4)}, ${memory}`);
    assert.ok(worst >= 0.99, `${name}: ${worst}`);
  }
});

test("Chinese and English take under 50 MB, in files under 25 MiB, and have an identity of their own", () => {
  const sizes = readdirSync(cut).map((name) => statSync(join(cut, name)).size);
  assert.ok(sizes.reduce((sum, size) => sum + size) < 50e6);
  assert.ok(Math.max(...sizes) < 25 * 2 ** 20);
  assert.notEqual(cutModel.id, plain.id);
  assert.deepEqual([cutModel.scripts, plain.scripts], [["latin", "han"], undefined]);
  assert.ok(cutModel.baseline > 0 && cutModel.baseline < 0.2);
  assert.deepEqual(cutModel.embed([]), []);
});

test("E5 gets its prefixes, reads Latin alone, and finds even unrelated sentences alike", () => {
  for (const prefixed of Object.keys(REFERENCE[E5.repository])) {
    const [kind, text] = prefixed.split(": ");
    const [right, wrong] = [kind, kind === "query" ? "passage" : "query"].map((asked) =>
      closeness(e5.embed([text], { kind: asked })[0], E5, prefixed),
    );
    assert.ok(right >= 0.99 && wrong < right, `${prefixed}: ${right} and ${wrong}`);
  }
  assert.deepEqual(e5.embed(["cat"]), e5.embed(["cat"], { kind: "passage" }));
  assert.deepEqual(e5.scripts, ["latin"]);
  assert.ok(e5.baseline > 0.6);
});

const ACROSS = {
  "What food am I allergic to?": "我一吃花生就全身起疹子。",
  我養了什麼寵物: "We adopted a grey kitten last spring.",
  "Which instrument does my daughter play?": "Моя дочь учится играть на скрипке.",
  "Wohin geht meine Dienstreise?": "来週、京都へ出張します。",
  我的自行车怎么了: "On m'a volé mon vélo hier soir.",
};

async function addAll(memory) {
  for (const text of Object.values(ACROSS)) await memory.add(text, { conversation: text });
  await memory.idle();
}

test("a question in one language finds a message in another", async (t) => {
  const memory = await open(t, { embedder: { path: whole } });
  await addAll(memory);
  for (const [question, answer] of Object.entries(ACROSS)) assert.equal((await found(memory, question))[0], answer);
});

test("switching models embeds again in the background, resumes after a restart, and search goes on", async (t) => {
  const [storage, [question, answer]] = [{ path: temporaryFolder() }, Object.entries(ACROSS)[1]];
  const first = await open(t, { storage });
  await first.add(Array.from({ length: 100 }, (_, n) => ({ role: "user", content: `Bill ${n}` })));
  await addAll(first);
  const total = (await first.stats()).messages;
  await first.close();

  const options = { storage, embedder: { path: cut }, embeddingWorkers: 0 };
  const second = await open(t, options);
  let meanwhile;
  do {
    meanwhile = await second.search("kitten");
    assert.match(meanwhile.results[0].text, /kitten/);
    await new Promise((resolve) => setImmediate(resolve));
  } while (meanwhile.pending === total);
  assert.ok(meanwhile.pending > 0);
  await second.close({ abort: true });

  // The same model, counted.
  let bills = 0;
  const embed = (texts) => ((bills += texts.filter((text) => /^Bill \d/.test(text)).length), cutModel.embed(texts));
  const third = await open(t, { storage, embedder: { ...cutModel, embed } });
  await third.idle();
  assert.ok(bills > 0 && bills < 100, `${bills} were left`);
  assert.equal((await third.search(question)).pending, 0);
  assert.equal((await found(third, question))[0], answer);
});

test("Node converts the model on first use, with progress, also in two processes at once, and only once", async (t) => {
  await publishedFolder();
  const hub = await listen(files({ "/": hubFolder }));
  t.after(hub.close);
  const env = { HF_ENDPOINT: hub.url, PURRSIST_MODEL_CACHE: temporaryFolder() };
  const use = () =>
    inNewProcess(
      async ({ openMemory }, [[, question], ...texts]) => {
        let last;
        const onProgress = (event) => event.stage === "download" && (last = event);
        const memory = await openMemory({ storage: "memory", embedder: "multilingual", onProgress });
        for (const text of texts) await memory.add(text, { conversation: text });
        await memory.idle();
        return { last, text: (await memory.search(question)).results[0].text };
      },
      [Object.keys(ACROSS), ...Object.values(ACROSS)],
      { env },
    );
  const [, text] = Object.values(ACROSS);
  const last = { stage: "download", file: "model.safetensors", loaded: 470_641_600, total: 470_641_600 };
  assert.deepEqual(await Promise.all([use(), use()]), [
    { last, text },
    { last, text },
  ]);
  assert.deepEqual(await use(), { text });

  // A damaged copy is fetched again, and a source that is not the pinned one is refused.
  const cache = env.PURRSIST_MODEL_CACHE;
  truncateSync(
    join(
      cache,
      readdirSync(cache, { recursive: true }).find((name) => name.endsWith("shard-1.bin")),
    ),
    9,
  );
  const other = await listen(
    files({ [`/${MULTILINGUAL.repository}/resolve/${MULTILINGUAL.revision}/`]: await publishedFolder(E5) }),
  );
  t.after(other.close);
  env.HF_ENDPOINT = other.url;
  await assert.rejects(use(), /config\.json is not the model's file: its SHA-256 differs/);
});
