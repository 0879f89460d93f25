// The encoder against its references: Hugging Face's tokenizer, onnxruntime on the fp32 model, plain kernels.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import * as ort from "onnxruntime-web";
import { Tokenizer } from "tokenizers";
import { MINILM } from "../../pkg/dist/model/minilm.js";
import { loadModel } from "../../pkg/dist/model/node.js";
import { fastestTwin, twinUrl } from "../../pkg/dist/model/twins.js";
import { published, REFERENCE_TOKENIZER } from "../support/published.js";
import { modelFolder } from "../support/setup.js";

const REFERENCE_WEIGHTS = {
  name: "onnx/model.onnx",
  size: 90_387_606,
  blocks: [
    "8bcf171ba263ebc210086829d04ad99aa2d8352e0f7a80c0c1cbfaa49fd7d490",
    "a4b9691135dea3347c124f9b5d932d12914785e09118ad32e0d166ba14185591",
    "e9186e6505b458facc705b17a6d2141ed334c9b32bc6e499a5ade839aae833a4",
    "7a870b28f4b43466ae85f8e6b41d401861151aa14d13d4a0670ac4212b4d16e4",
    "f17547c079ed5c9393dc045f14689b80f1deb7f9cc6f0f743e141602020be929",
    "838dc1035e97f1901d1444374be2a248e243ba4eb974891420d2ea74276c03a6",
    "ff92d91ecc1960c4421bef0f4406bb45af149a2b22b53769e1e02e2cd3b02177",
    "6792894c73c809b479f39229e57e4de8fba0a17232f4ab087cec2cb8accd119a",
    "caf4f648a21d33d0963c5084c4833f6992a1073479cc5b88e100b99e85790aef",
    "fe9fa020b4251e8c7cb083b8156a92cd4483054a4e9862c534bcdb59855e5e1c",
    "fcec379190275b7584c4ed7d7a31a242a125b14ad4a0da22fe20bbe41380bd61",
    "e90c13ef2710f8b7e6c83faeb25e3d77d14e355b559402ae172a367c10a00d60",
    "fd680b62996686a3c8bb58b8de1cd571e1d57101dbb8495bc411348efb5dfe7a",
    "e5fe08022a9a5a0f88978b1cbf4aa84a2d310c91165a26599e011406d204727a",
    "d7583653f28dab785cd82dba967554922e5673043c6822f975add10b48875536",
    "69aabfd2071ac47f0bb9c603082203c6d13415e7b76865389d883d6a15c3492a",
    "0bde4d823548a3a36fa45cfcbeec4025d9e68b215a1b0276a2e19ca03bc90ef0",
    "2db227acdbe8a277cde88c3aac9e715ec7f4d42ba0243eda08fc2d16938bb4e8",
    "cbb34ac4f974e08dc918ccafabd8c75b0ac96bc9e1faad2db77a8b28233a6f66",
    "2d7d7f9c81a783489bd3a2e3b96c987840b2b6c5f33ccca78b277e2c15e04fa8",
    "49f5d36ae89ca43ac848a7826eb849983073147b8193ef6471d596d45d9da4f2",
    "ec412aa96e5d6f8295b0378225f27367f5ab9740bad34b368b783ca1346c7eb4",
  ],
};

const weights = readFileSync(join(modelFolder, MINILM.weights.name));
const vocabulary = readFileSync(join(modelFolder, MINILM.vocabulary.name));

// What the package loads by itself, before this process turns on the relaxed SIMD that Node 20 keeps behind a flag.
const packaged = await loadModel({ path: modelFolder });
const hostRunsRelaxed = WebAssembly.validate(readFileSync(twinUrl("relaxed")));
if (!hostRunsRelaxed) setFlagsFromString("--experimental-wasm-relaxed-simd");

async function start(twin) {
  // The query gives each twin its own instance of the glue code.
  const { compareKernels, initSync, WeightsReader } = await import(`../../pkg/wasm/encoder.js?${twin}`);
  const { memory } = initSync({ module: readFileSync(twinUrl(twin)) });
  function load(bytes, chunkSize = () => 65_536) {
    const reader = new WeightsReader(bytes.length);
    try {
      for (let at = 0; at < bytes.length;) reader.push(bytes.subarray(at, (at += chunkSize())));
    } catch (error) {
      reader.free();
      throw error;
    }
    return reader.finish(vocabulary, MINILM.heads, MINILM.window, MINILM.epsilon);
  }
  return { twin, compareKernels, load, encoder: load(weights), memoryAfterLoading: memory.buffer.byteLength };
}

const [plain, relaxed] = [await start("plain"), await start("relaxed")];

function testTwins(name, body) {
  for (const twin of [plain, relaxed]) test(`${name} (${twin.twin} SIMD)`, (t) => body(twin, t));
}

const definition = JSON.parse(await published(REFERENCE_TOKENIZER));
const tokenizer = Tokenizer.fromString(JSON.stringify({ ...definition, truncation: null, padding: null }));
const referenceIds = async (text) => (await tokenizer.encode(text)).getIds();

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const cosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
const seeded = (seed) => (end) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * end);

const CHAT = [
  "Where do I live?",
  "ok",
  "I moved to Chengdu last month, and I still haven't unpacked the kitchen.",
  "My sister's birthday is on 14 March; remind me to order the cake a week before.",
  "What was the name of the playlist you made for my run?",
  "I'm allergic to shellfish, so please leave prawns out of the recipe.",
  "Sure! For a weekend in Lisbon I'd stay in Alfama, ride tram 28 early, and keep Sunday for Sintra.",
  "We adopted a grey cat called Miso. She's terrified of the vacuum cleaner.",
  "After 1. e4 c5 2. Nf3 d6 I usually play the Najdorf.",
  "The invoice came to $1,249.50, which is 12% more than the quote.",
  "Did I ever tell you why I quit the orchestra?",
  "lol yeah that meeting could've been an email",
  "Your knee should get two rest days between long runs, and see a physiotherapist if it swells.",
  "Which book did you recommend when I said I liked slow mysteries?",
];
const SCRIPTS = {
  English: [...CHAT, "Antidisestablishmentarianism isn't unputdownable—“really”…", "x".repeat(100), "x".repeat(101)],
  Chinese: [
    "我上个月搬到了成都。",
    "你推薦的那本書叫什麼？",
    "我用iPhone 15拍了猫，很可爱！",
    "𠮷野家ｆｕｌｌ　ｗｉｄｔｈ",
  ],
  accents: ["Crème brûlée à São Paulo", "cafe\u0301 İSTANBUL Straße ΟΔΟΣ", "Tiếng Việt, Привёт, がぎぐ, 한국어, हिन्दी"],
  emoji: ["great 👍🏽 job🎉", "👨‍👩‍👧 ❤️ 🇵🇹 1️⃣", ":-) ¯\\_(ツ)_/¯"],
  code: [
    "const f = async (x) => x?.y ?? [1, 2];",
    "def snake_case(a):\n\treturn a**2  # ok",
    "https://example.com/a?b=c#d",
  ],
  "blanks and markers": ["", " \r\n", "a\0b\u200bc\ufffdd\u0085e\u00a0f", "a[SEP]b [sep] [[MASK]] [CLS", "##ing"],
};

for (const [name, texts] of Object.entries(SCRIPTS)) {
  test(`token ids equal those of Hugging Face's tokenizer on ${name}`, async () => {
    for (const text of texts) assert.deepEqual([...plain.encoder.tokenize(text)], await referenceIds(text), text);
  });
}

test("token ids equal the reference's for every character of the planes in use, inside a word", async () => {
  const pages = [...Array(0x320).keys(), 0xe00, 0xe01, 0xf00, 0x10ff];
  for (const page of pages) {
    const text = Array.from({ length: 256 }, (_, i) => `a${String.fromCodePoint(page * 256 + i)}b`).join(" ");
    const whole = text.toWellFormed();
    assert.deepEqual([...plain.encoder.tokenize(text)], await referenceIds(whole), `from U+${page.toString(16)}00`);
  }
});

test("token ids equal the reference's on random mixtures of scripts", async () => {
  const [random, characters] = [
    seeded(1),
    [
      ...Object.values(SCRIPTS)
        .flat()
        .slice(CHAT.length - 3)
        .join(" "),
    ],
  ];
  for (let round = 0; round < 500; round++) {
    const text = Array.from({ length: random(60) }, () => characters[random(characters.length)]).join("");
    assert.deepEqual([...plain.encoder.tokenize(text)], await referenceIds(text), text);
  }
});

const TEXTS = [...Object.values(SCRIPTS).flat(), ...[5, 9, 14].map((count) => CHAT.slice(0, count).join(" "))];

async function fp32Vectors() {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(await published(REFERENCE_WEIGHTS));
  const vectors = [];
  for (const text of TEXTS) {
    const ids = await referenceIds(text);
    const input = (values) => new ort.Tensor("int64", BigInt64Array.from(values, BigInt), [1, ids.length]);
    const { last_hidden_state: states } = await session.run({
      input_ids: input(ids),
      attention_mask: input(ids.map(() => 1)),
      token_type_ids: input(ids.map(() => 0)),
    });
    const sum = new Float64Array(384);
    states.data.forEach((value, i) => (sum[i % 384] += value));
    vectors.push(sum);
  }
  await session.release();
  return vectors;
}

function agreement(t, encoder, vectors) {
  const cosines = TEXTS.map((text, i) => cosine(encoder.embed(text), vectors[i]));
  const [mean, worst] = [cosines.reduce((a, b) => a + b) / cosines.length, Math.min(...cosines)];
  t.diagnostic(`${cosines.length} texts: mean ${mean.toFixed(4)}, worst ${worst.toFixed(4)}`);
  return { mean, worst };
}

let references;

testTwins(
  "vectors have a mean cosine of at least 0.99 with the fp32 model's under onnxruntime",
  async ({ encoder }, t) => {
    const { mean, worst } = agreement(t, encoder, await (references ??= fp32Vectors()));
    // The floor for one text catches a fault that only some inputs meet. The file's 7-bit weights alone cost up to 0.02.
    assert.ok(mean >= 0.99 && worst >= 0.97, `mean ${mean}, worst ${worst}`);
  },
);

test("the twins' vectors for a text have a cosine of at least 0.998", (t) => {
  const { worst } = agreement(
    t,
    relaxed.encoder,
    TEXTS.map((text) => plain.encoder.embed(text)),
  );
  assert.ok(worst >= 0.998, `worst ${worst}`);
});

test("the package loads the relaxed twin where the host can run it, and else the plain one", () => {
  const [expected, other] = hostRunsRelaxed ? [relaxed, plain] : [plain, relaxed];
  const [vector] = packaged.embed([CHAT[2]]);
  assert.deepEqual(vector, expected.encoder.embed(CHAT[2]));
  assert.notDeepEqual(vector, other.encoder.embed(CHAT[2]));
  assert.equal(fastestTwin(), "relaxed", "by now this process has relaxed SIMD");
});

testTwins("a vector does not depend on the texts embedded before it", ({ encoder }) => {
  const embed = (texts) => texts.map((text) => encoder.embed(text));
  assert.deepEqual(embed(TEXTS.toReversed()).toReversed(), embed(TEXTS));
});

testTwins("the SIMD kernels in the shipped wasm agree with the reference ones", ({ twin, compareKernels }) => {
  const allowed = { "int8 product": 0, "int16 product": 0, quantize: 0, softmax: 1, gelu: 1e-4, "layer norm": 1e-4 };
  // Half a step: of 15 bits, or of the 87 steps that a group has in the worst case, over a length of √32.
  allowed["rounding of a layer's input"] = twin === "plain" ? 4e-5 : 0.033;
  let inexact = false;
  for (let seed = 0; seed < 300; seed++) {
    const differences = compareKernels(seed);
    Object.entries(allowed).forEach(([kernel, most], i) => {
      assert.ok(differences[i] <= most, `${kernel} is off by ${differences[i]} with seed ${seed}`);
    });
    inexact ||= differences[4] > 0;
  }
  assert.ok(inexact, "the build has no SIMD, and compared the plain kernels with themselves");
});

testTwins("a text beyond the window is the mean of its windows, so its end counts", ({ encoder }) => {
  const [opening, end] = [
    "the cat sleeps on a warm sofa . ".repeat(31),
    "interest rates rose at the central bank . ".repeat(31),
  ];
  const [first, second, whole] = [opening, end, opening + end].map((text) => encoder.embed(text));
  assert.ok(cosine(first, second) < 0.5);
  assert.ok(
    cosine(
      whole,
      first.map((value, i) => value + second[i]),
    ) > 0.99999,
  );
});

testTwins("vectors have unit length, from the empty text to either side of the window's edge", ({ encoder }) => {
  for (const words of [0, 1, 2, 3, 6, 7, 253, 254, 255, 509]) {
    const vector = encoder.embed("word ".repeat(words));
    assert.ok(Math.abs(dot(vector, vector) - 1) < 1e-5, `${words} words`);
  }
});

testTwins("loading holds no second copy of the weights", ({ memoryAfterLoading }) => {
  assert.ok(memoryAfterLoading < weights.length * 1.25, `${memoryAfterLoading} bytes of linear memory`);
});

testTwins("the model is the same however its bytes are cut into chunks", ({ encoder, load }) => {
  const random = seeded(2);
  const other = load(weights, () => 1 + random(random(2) ? 4 : 2000));
  assert.deepEqual(other.embed(CHAT[2]), encoder.embed(CHAT[2]));
  other.free();
});

testTwins("a damaged model is refused or runs, and never traps", ({ load }) => {
  const random = seeded(3);
  // Most of the file is weights, where any byte is valid. Its structure lies around the names.
  const names = [];
  for (const name of ["_quantized", "_scale", "_zero_point", ".bias", "MatMulInteger"]) {
    for (let at = 0; (at = weights.indexOf(name, at + 1)) > 0;) if (at > 160_000 || name[0] === "M") names.push(at);
  }
  let refused = 0;
  for (let round = 0; round < 150; round++) {
    const bytes = Buffer.from(weights.subarray(0, round % 10 ? undefined : random(weights.length)));
    bytes[round % 10 === 1 ? random(16) : names[random(names.length)] - 48 + random(72)] = random(256);
    let damaged;
    try {
      damaged = load(bytes);
      assert.equal(damaged.embed("hello").length, 384);
    } catch (error) {
      assert.equal(error.name, "Error", `round ${round}: ${error}`);
      assert.match(error.message, /weight|model/);
      refused += 1;
    }
    damaged?.free();
  }
  assert.ok(refused > 50, `only ${refused} were refused`);
});

test("the pinned blocks are those of the file that Hugging Face publishes", () => {
  const hash = createHash("sha256").update(weights).digest("hex");
  assert.equal(hash, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1");
});
