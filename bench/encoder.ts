// Tokens a second of our encoder's two twins and of onnxruntime-web: same model file, same texts, one thread each.
import { readFile } from "node:fs/promises";
import { cpus } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import * as ort from "onnxruntime-web";
import { MINILM } from "../pkg/src/model/minilm.js";
import { defaultModelFolder } from "../pkg/src/model/node.js";
import { fastestTwin, type Twin, twinUrl } from "../pkg/src/model/twins.js";
import type { Encoder } from "../pkg/wasm/encoder.js";
import { SHAPES, WORDS, wordsOf } from "./speed/shapes.ts";
import { race, spread } from "./timing.ts";

const ROUNDS = 21;
/** Enough for V8 to finish optimising the modules, whose compiler threads would count as their time. */
const WARM_UP_ROUNDS = 6;
const TOKENS_IN_A_ROUND = 600;

const folder = await defaultModelFolder();
const weights = await readFile(join(folder, MINILM.weights.name));
const vocabularyFile = await readFile(join(folder, MINILM.vocabulary.name));
const vocabulary = vocabularyFile.toString().split("\n");

async function load(twin: Twin): Promise<Encoder> {
  // The query gives each twin its own instance of the glue code.
  const glue = (await import(`../pkg/wasm/encoder.js?${twin}`)) as typeof import("../pkg/wasm/encoder.js");
  glue.initSync({ module: await readFile(twinUrl(twin)) });
  const reader = new glue.WeightsReader(weights.length);
  reader.push(weights);
  return reader.finish(vocabularyFile, MINILM.heads, MINILM.window, MINILM.epsilon);
}

const chosen = fastestTwin();
if (chosen === "plain") setFlagsFromString("--experimental-wasm-relaxed-simd");
const [plain, relaxed] = [await load("plain"), await load("relaxed")];
ort.env.wasm.numThreads = 1;
const session = await ort.InferenceSession.create(weights, {
  executionProviders: ["wasm"],
  graphOptimizationLevel: "all",
});

/** The peer is handed token ids and does no pooling. Our time includes both. */
function peerInput(texts: string[][]): ort.InferenceSession.FeedsType {
  const ids = texts.flatMap((words) => ["[CLS]", ...words, "[SEP]"]).map((word) => vocabulary.indexOf(word));
  if (ids.includes(-1)) throw new Error("A word of the benchmark is not one token.");
  const tensor = (values: number[]) =>
    new ort.Tensor("int64", BigInt64Array.from(values, BigInt), [texts.length, ids.length / texts.length]);
  return { input_ids: tensor(ids), attention_mask: tensor(ids.map(() => 1)), token_type_ids: tensor(ids.map(() => 0)) };
}

/** Refuses to compare speeds unless both computed the same vector. */
async function checkAgreement(ours: Encoder, words: string[]): Promise<void> {
  const vector = ours.embed(words.join(" "));
  const states = (await session.run(peerInput([words]))).last_hidden_state?.data as Float32Array;
  const pooled = Array.from(vector, (_, i) =>
    states.reduce((sum, x, at) => (at % vector.length === i ? sum + x : sum), 0),
  );
  const cosine = pooled.reduce((sum, x, i) => sum + x * (vector[i] ?? NaN), 0) / Math.hypot(...pooled);
  if (!(cosine > 0.97)) throw new Error(`The two engines disagree: their cosine is ${cosine}.`);
}

console.log(`${cpus()[0]?.model}, Node ${process.versions.node}, onnxruntime-web ${ort.env.versions.web}`);
console.log(
  chosen === "relaxed"
    ? "On this Node purrsist runs the relaxed twin."
    : "On this Node purrsist runs the plain twin. The relaxed one, which Node 22 runs, is measured behind a V8 flag.",
);
console.log(`Tokens a second of processor time, median of ${ROUNDS} interleaved rounds\n`);
console.log("| Texts × tokens | onnxruntime-web | Plain SIMD | Ratio (quartiles) | Relaxed SIMD | Ratio (quartiles) |");
console.log("|---|---|---|---|---|---|");
for (const twin of [plain, relaxed]) await checkAgreement(twin, WORDS);

for (const shape of SHAPES) {
  const words = wordsOf(shape);
  const [texts, input] = [words.map((text) => text.join(" ")), peerInput(words)];
  const calls = Math.ceil(TOKENS_IN_A_ROUND / (shape.texts * shape.tokens));
  const repeated = (call: () => unknown) => async () => {
    for (let i = 0; i < calls; i++) await call();
  };
  const contenders = {
    plain: repeated(() => texts.map((text) => plain.embed(text))),
    peer: repeated(() => session.run(input)),
    relaxed: repeated(() => texts.map((text) => relaxed.embed(text))),
  };
  const rounds = (await race(contenders, WARM_UP_ROUNDS + ROUNDS)).slice(WARM_UP_ROUNDS);
  const rate = (who: Twin | "peer") =>
    Math.round((calls * shape.texts * shape.tokens) / spread(rounds.map((round) => round[who])).median).toLocaleString(
      "en",
    );
  const cells = (twin: Twin) => {
    const { low, median, high } = spread(rounds.map((round) => round.peer / round[twin]));
    return `${rate(twin)} | ${median.toFixed(2)}× (${low.toFixed(2)} to ${high.toFixed(2)})`;
  };
  console.log(`| ${shape.texts} × ${shape.tokens} | ${rate("peer")} | ${cells("plain")} | ${cells("relaxed")} |`);
}
await session.release();
