// Real token counts, in the o200k vocabulary.

import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/** A chat may well mention "<|endoftext|>". */
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

export const tokensOf = (text: string): number => countTokens(text, AS_PLAIN_TEXT);
