// ONNX models and tokenizers small enough to work out by hand. A token's vector is one-hot, so the mean
// over a text counts its tokens.

export const VOCABULARY_SIZE = 12;
const [FLOAT, INT32, INT64] = [1, 6, 7];

const varint = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...varint(number >>> 7)]);

/** A protobuf message from [field number, value] pairs. The numbers are those of onnx.proto. */
function message(...fields) {
  return Buffer.concat(
    fields.flatMap(([field, value]) => {
      if (typeof value === "number") return Buffer.from([...varint(field << 3), ...varint(value)]);
      const bytes = Buffer.from(value);
      return [Buffer.from([...varint((field << 3) | 2), ...varint(bytes.length)]), bytes];
    }),
  );
}

function outlet(name, type, shape) {
  const lengths = shape.map((length) => [1, message([typeof length === "number" ? 1 : 2, length])]);
  return message([1, name], [2, message([1, message([1, type], [2, message(...lengths)])])]);
}

/** With `sentence`, it also has a sentence embedding, which says which tokens occur. */
export function tinyModel({ sentence = false, int32 = false, extraInput } = {}) {
  const size = VOCABULARY_SIZE;
  const table = Float32Array.from({ length: size * size }, (_, i) => Number(i % (size + 1) === 0));
  const overTokens = [
    [5, message([1, "axes"], [8, 1], [20, 7])],
    [5, message([1, "keepdims"], [3, 0], [20, 2])],
  ];
  const occurring = [
    [1, message([1, "last_hidden_state"], [2, "sentence_embedding"], [4, "ReduceMax"], ...overTokens)],
    [12, outlet("sentence_embedding", FLOAT, [1, size])],
  ];
  const inputs = ["input_ids", ...(extraInput ? [extraInput] : [])];
  const graph = message(
    [1, message([1, "table"], [1, "input_ids"], [2, "last_hidden_state"], [4, "Gather"])],
    [2, "tiny"],
    [5, message([1, size], [1, size], [2, FLOAT], [8, "table"], [9, table.buffer])],
    ...inputs.map((name) => [11, outlet(name, int32 ? INT32 : INT64, [1, "tokens"])]),
    [12, outlet("last_hidden_state", FLOAT, [1, "tokens", size])],
    ...(sentence ? occurring : []),
  );
  return message([1, 8], [7, graph], [8, message([2, 13])]);
}

const SPECIAL = ["<s>", "</s>", "<unk>"];
const numbered = (tokens) => Object.fromEntries([...SPECIAL, ...tokens].map((token, id) => [token, id]));

function tokenizer(preTokenizer, model) {
  const flags = { special: true, single_word: false, lstrip: false, rstrip: false, normalized: false };
  return JSON.stringify({
    version: "1.0",
    added_tokens: SPECIAL.map((content, id) => ({ id, content, ...flags })),
    normalizer: { type: "Lowercase" },
    pre_tokenizer: preTokenizer,
    post_processor: { type: "BertProcessing", cls: ["<s>", 0], sep: ["</s>", 1] },
    decoder: null,
    model,
  });
}

export const TOKENIZERS = {
  WordPiece: tokenizer(
    { type: "BertPreTokenizer" },
    {
      type: "WordPiece",
      unk_token: "<unk>",
      continuing_subword_prefix: "##",
      max_input_chars_per_word: 100,
      vocab: numbered(["a", "cat", "act", "##s", "##at"]),
    },
  ),
  BPE: tokenizer(
    { type: "ByteLevel", add_prefix_space: false, trim_offsets: true, use_regex: true },
    {
      type: "BPE",
      unk_token: "<unk>",
      vocab: numbered(["a", "c", "t", "s", "Ġ", "at", "cat", "Ġcat"]),
      merges: ["a t", "c at", "Ġ cat"],
    },
  ),
  Unigram: tokenizer(
    { type: "Metaspace", replacement: "▁", prepend_scheme: "always" },
    {
      type: "Unigram",
      unk_id: 2,
      vocab: [...SPECIAL, "▁", "a", "c", "t", "s", "▁cat", "at", "▁a"].map((token, id) => [token, -3 - id / 10]),
    },
  ),
};
