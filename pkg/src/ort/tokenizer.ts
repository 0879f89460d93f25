// A tokenizer.json as a function from a text to the tokens that the model reads.

import { Tokenizer } from "../libraries/tokenizers.js";
import { invalid } from "../checks.js";
import { toMemoryError } from "../error.js";
import type { EmbedKind } from "../model/embedder.js";
import type { LoadedFile } from "./files.js";

/** Far above the mean of any vocabulary. It bounds the work on a text of which only the start is read. */
const MAX_CHARACTERS_PER_TOKEN = 32;

export function readTokenizer(
  file: LoadedFile,
  prefixes: Record<EmbedKind, string>,
  maxTokens: number,
): (text: string, kind: EmbedKind) => Int32Array {
  try {
    const tokenizer = new Tokenizer(JSON.parse(new TextDecoder().decode(file.bytes)), {});
    // A vocabulary without an unknown token has no id for what it lacks.
    const encode = (text: string, special = true): number[] =>
      tokenizer.encode(text, { add_special_tokens: special }).ids.filter(Number.isInteger);
    if (Object.values(prefixes).some((prefix) => encode(prefix.trimEnd()).length >= maxTokens)) {
      invalid(`maxTokens (${maxTokens}) leaves no room for a text beside the prefix and the special tokens. Raise it.`);
    }
    // The library does not truncate, and the special tokens that close a text must survive the cut.
    const word = encode("a");
    const closing = word.length - 1 - word.lastIndexOf(encode("a", false).at(-1)!);
    return (text, kind) => {
      const tokens = encode(prefixes[kind] + text.slice(0, maxTokens * MAX_CHARACTERS_PER_TOKEN));
      if (tokens.length > maxTokens) tokens.splice(maxTokens - closing, tokens.length - maxTokens);
      return Int32Array.from(tokens);
    };
  } catch (thrown) {
    throw toMemoryError(thrown, "model_invalid", `${file.name} must be a tokenizer.json in Hugging Face's format`);
  }
}
