// The default model's own ONNX file under native onnxruntime, which fills the cache faster than wasm does.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { InferenceSession, Tensor } from "onnxruntime-node";
import { Tokenizer } from "tokenizers";
import { MINILM } from "../../../pkg/src/model/minilm.js";

/** `folder` is laid out like the model's repository. */
export async function nativeEncoder(folder: string): Promise<(text: string) => Promise<Float32Array>> {
  const vocabulary = readFileSync(join(folder, MINILM.vocabulary.name), "utf8").trimEnd().split("\n");
  const tokenizer = bertTokenizer(vocabulary);
  const [first, last] = [vocabulary.indexOf("[CLS]"), vocabulary.indexOf("[SEP]")];
  const threads = { intraOpNumThreads: 1, interOpNumThreads: 1 };
  const session = await InferenceSession.create(join(folder, MINILM.weights.name), threads);

  // One text to a run: the model quantises activations over the whole batch, so neighbours would change a vector.
  return async (text) => {
    const pieces = (await tokenizer.encode(text, null)).getIds();
    const ids = [first, ...pieces.slice(0, MINILM.window - 2), last];
    const tensor = (value: (id: number) => bigint) =>
      new Tensor("int64", BigInt64Array.from(ids, value), [1, ids.length]);
    const output = await session.run({
      input_ids: tensor(BigInt),
      attention_mask: tensor(() => 1n),
      token_type_ids: tensor(() => 0n),
    });
    return meanDirection(output.last_hidden_state?.data as Float32Array, ids.length);
  };
}

function bertTokenizer(vocabulary: string[]): Tokenizer {
  const description = {
    version: "1.0",
    added_tokens: [],
    normalizer: { type: "BertNormalizer", clean_text: true, handle_chinese_chars: true, lowercase: true },
    pre_tokenizer: { type: "BertPreTokenizer" },
    model: {
      type: "WordPiece",
      unk_token: "[UNK]",
      continuing_subword_prefix: "##",
      max_input_chars_per_word: 100,
      vocab: Object.fromEntries(vocabulary.map((piece, id) => [piece, id])),
    },
  };
  return Tokenizer.fromString(JSON.stringify(description));
}

function meanDirection(states: Float32Array, tokens: number): Float32Array {
  const sum = new Float32Array(states.length / tokens);
  for (let at = 0; at < states.length; at += sum.length) {
    for (let i = 0; i < sum.length; i++) sum[i]! += states[at + i]!;
  }
  const length = Math.hypot(...sum);
  return sum.map((value) => value / length);
}
