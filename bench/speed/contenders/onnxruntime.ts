// onnxruntime-web on one thread. It is handed token ids, in batches that need no padding, and does no pooling.

import * as ort from "onnxruntime-web";
import { MINILM } from "../../../pkg/dist/model/minilm.js";
import { inPage, origin } from "../realm/node.ts";
import { bytesOf, DIMENSIONS, download, timed } from "../realm/supplies.ts";

ort.env.wasm.numThreads = 1;
if (inPage) ort.env.wasm.wasmPaths = `${origin}/runtime/`;
const vocabulary = (await (await download(`/models/minilm/${MINILM.vocabulary.name}`)).text()).split("\n");
const session = await ort.InferenceSession.create(await bytesOf(`/models/minilm/${MINILM.weights.name}`), {
  executionProviders: ["wasm"],
  graphOptimizationLevel: "all",
});

function inputOf(texts: string[][]): ort.InferenceSession.FeedsType {
  const ids = texts.flatMap((words) => ["[CLS]", ...words, "[SEP]"]).map((word) => vocabulary.indexOf(word));
  if (ids.includes(-1)) throw new Error("A word of the benchmark is not one token.");
  const tensor = (values: number[]) =>
    new ort.Tensor("int64", BigInt64Array.from(values, BigInt), [texts.length, ids.length / texts.length]);
  return { input_ids: tensor(ids), attention_mask: tensor(ids.map(() => 1)), token_type_ids: tensor(ids.map(() => 0)) };
}

export async function vector(words: string[]): Promise<number[]> {
  const states = (await session.run(inputOf([words]))).last_hidden_state!.data as Float32Array;
  const sum = Array.from({ length: DIMENSIONS }, () => 0);
  for (const [at, value] of states.entries()) sum[at % DIMENSIONS]! += value;
  const length = Math.hypot(...sum);
  return sum.map((value) => value / length);
}

export async function embed(words: string[][], calls: number): Promise<number> {
  const input = inputOf(words);
  const ms = await timed(async () => {
    for (let i = 0; i < calls; i++) await session.run(input);
  });
  return ms / calls;
}
