// A BERT with made-up weights, laid out as Hugging Face publishes one. It converts in milliseconds.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { temporaryFolder } from "./setup.js";

const [WIDTH, WIDE] = [16, 32];
const PIECES = ["[UNK]", "[CLS]", "[SEP]", "cat", "Cat", "cafe", "café", "Café", "dog", "##s", "猫", "кот"];

export const tinyConfig = {
  model_type: "bert",
  hidden_size: WIDTH,
  intermediate_size: WIDE,
  num_hidden_layers: 1,
  num_attention_heads: 2,
  max_position_embeddings: 16,
};

export const tinyTokenizer = (normalizer = {}) => ({
  added_tokens: PIECES.slice(0, 3).map((content, id) => {
    return { id, content, special: true, single_word: false, lstrip: false, rstrip: false, normalized: false };
  }),
  normalizer: { type: "BertNormalizer", clean_text: true, handle_chinese_chars: true, lowercase: true, ...normalizer },
  pre_tokenizer: { type: "BertPreTokenizer" },
  model: {
    type: "WordPiece",
    unk_token: "[UNK]",
    continuing_subword_prefix: "##",
    max_input_chars_per_word: 100,
    vocab: Object.fromEntries(PIECES.map((piece, id) => [piece, id])),
  },
});

const norm = (name) => ({ [`${name}.LayerNorm.weight`]: [WIDTH], [`${name}.LayerNorm.bias`]: [WIDTH] });
const linear = (name, outputs = WIDTH, inputs = WIDTH) => ({
  [`encoder.layer.0.${name}.weight`]: [outputs, inputs],
  [`encoder.layer.0.${name}.bias`]: [outputs],
});
const SHAPES = Object.assign(
  {
    "embeddings.word_embeddings.weight": [PIECES.length, WIDTH],
    "embeddings.position_embeddings.weight": [16, WIDTH],
    "embeddings.token_type_embeddings.weight": [2, WIDTH],
  },
  ...["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"].map(norm),
  ...["self.query", "self.key", "self.value", "output.dense"].map((name) => linear(`attention.${name}`)),
  linear("intermediate.dense", WIDE),
  linear("output.dense", WIDTH, WIDE),
);

/** Values that every type holds exactly. */
const VALUES = {
  F32: Float32Array.of(0, 0.25, -0.25, 0.75, -1),
  F16: Uint16Array.of(0, 0x3400, 0xb400, 0x3a00, 0xbc00),
  BF16: Uint16Array.of(0, 0x3e80, 0xbe80, 0x3f40, 0xbf80),
};

/** A safetensors file. `changes` gives tensors other shapes, or with `undefined` leaves them out. */
export function tinyWeights({ dtype = "F32", seed = 1, changes } = {}) {
  const values = VALUES[dtype];
  const next = () => values[(seed = (seed * 48_271) % 2_147_483_647) % values.length];
  const [header, parts] = [{}, []];
  let at = 0;
  for (const [name, shape] of Object.entries({ ...SHAPES, ...changes })) {
    if (!shape) continue;
    const { buffer } = values.constructor.from({ length: shape[0] * (shape[1] ?? 1) }, next);
    header[name] = { dtype, shape, data_offsets: [at, (at += buffer.byteLength)] };
    parts.push(Buffer.from(buffer));
  }
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...parts]);
}

/** Writes the model to a new folder. `files` replaces or adds files, or with `undefined` leaves them out. */
export function tinyBert(files = {}) {
  const folder = join(temporaryFolder(), "tiny");
  const all = { "config.json": tinyConfig, "tokenizer.json": tinyTokenizer(), "model.safetensors": tinyWeights() };
  for (const [name, content] of Object.entries({ ...all, ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    if (content) writeFileSync(join(folder, name), Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }
  return folder;
}
