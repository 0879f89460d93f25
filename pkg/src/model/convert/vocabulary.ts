// A tokenizer.json as the first section of a model's shards, cut to some scripts if that is asked for.

import { MemoryError } from "../../error.js";
import type { Manifest } from "../converted.js";
import type { Script } from "../embedder.js";
import { readableScripts, survivesCut } from "./scripts.js";
import { unusable } from "./source.js";

interface Step {
  type: string;
  normalizers?: Step[];
  pretokenizers?: Step[];
  precompiled_charsmap?: string;
  lowercase?: boolean;
  strip_accents?: boolean | null;
  handle_chinese_chars?: boolean;
  pattern?: { Regex?: string };
}

export interface TokenizerFile {
  added_tokens?: { id: number; content: string }[];
  normalizer?: Step | null;
  pre_tokenizer?: Step | null;
  model: { type?: string; unk_id?: number; vocab: Record<string, number> | [string, number][] };
}

export interface Vocabulary {
  tokenizer: Manifest["tokenizer"];
  section: Uint8Array[];
  /** The published id of each piece that is kept, in ascending order. */
  kept: number[];
  scripts: Script[];
}

/** With `lowerCase`, text is put in lower case whatever the file says. */
export function readVocabulary(file: TokenizerFile, cut: Script[] | undefined, lowerCase = false): Vocabulary {
  const { model, added_tokens: added = [] } = file;
  const scored = Array.isArray(model.vocab) ? model.vocab : undefined;
  const pieces = scored?.map(([piece]) => piece) ?? byId(model.vocab as Record<string, number>);
  const markers = added.map(({ id }) => id);
  if (added.some(({ id, content }) => pieces[id] !== content)) unusable("it has tokens beyond its vocabulary");

  const readable = readableScripts(pieces);
  const lacking = cut?.filter((script) => !readable.includes(script)) ?? [];
  if (lacking.length > 0) {
    const message = `The model does not read ${lacking.join(" or ")}. Choose among: ${readable.join(", ")}.`;
    throw new MemoryError("invalid_argument", message);
  }
  const scripts = readable.filter((script) => cut?.includes(script) ?? true);
  const kept = [...pieces.keys()].filter((id) => !cut || markers.includes(id) || survivesCut(pieces[id]!, cut));
  // No word has a line break in it, so such a piece is never used.
  const lines = Buffer.from(kept.map((id) => (/[\r\n]/.test(pieces[id]!) ? "\n" : `${pieces[id]}\n`)).join(""));
  const counts = { pieces: kept.length, pieceBytes: lines.length };
  if (!scored) return { tokenizer: { ...wordPiece(file, lowerCase), ...counts }, section: [lines], kept, scripts };

  if (lowerCase) unusable("its do_lower_case is true, which the encoder follows only for WordPiece");
  const normalizer = precompiledNormalizer(file);
  const scores = Float64Array.from(kept, (id) => asReferenceReads(scored[id]![1]));
  const first = [model.unk_id ?? -1, pieces.indexOf("<s>"), pieces.indexOf("</s>")];
  if (!first.every((id) => markers.includes(id))) unusable("its tokenizer lacks <s>, </s> or an unknown token");
  const tokenizer: Manifest["tokenizer"] = {
    type: "unigram",
    ...counts,
    normalizerBytes: normalizer.length,
    markers: [...new Set([...first, ...markers])].map((id) => kept.indexOf(id)),
  };
  return { tokenizer, section: [lines, new Uint8Array(scores.buffer), normalizer], kept, scripts };
}

function byId(vocabulary: Record<string, number>): string[] {
  const entries = Object.entries(vocabulary).toSorted((a, b) => a[1] - b[1]);
  if (entries.some(([, id], index) => id !== index)) unusable("its vocabulary's ids have gaps");
  return entries.map(([piece]) => piece);
}

function wordPiece({ model, normalizer, pre_tokenizer: splitter }: TokenizerFile, lowerCase: boolean) {
  if ((model.type ?? "WordPiece") !== "WordPiece") unusable(`its tokenizer is of type ${model.type}`);
  if (normalizer?.type !== "BertNormalizer" || !normalizer.handle_chinese_chars)
    unusable("its normaliser is not BERT's");
  if (splitter?.type !== "BertPreTokenizer") unusable("it does not split words as BERT does");
  // Only the normaliser's own lower case takes accents off with it.
  const own = normalizer.lowercase === true;
  return { type: "wordpiece", lowerCase: lowerCase || own, stripAccents: normalizer.strip_accents ?? own } as const;
}

function precompiledNormalizer({ normalizer, pre_tokenizer: splitter }: TokenizerFile): Uint8Array {
  const splitters = (splitter?.pretokenizers ?? [splitter]).map((step) => step?.type).join();
  if (!/^(WhitespaceSplit,)?Metaspace$/.test(splitters)) unusable("it does not split words as SentencePiece does");
  // The encoder always takes a run of spaces as one.
  const isImplied = (step: Step) => step.type === "Strip" || step.pattern?.Regex === " {2,}";
  const steps = (normalizer?.normalizers ?? (normalizer ? [normalizer] : [])).filter((step) => !isImplied(step));
  const other = steps.find((step, index) => index > 0 || step.type !== "Precompiled");
  if (other) unusable(`it has a normaliser of type ${other.type}`);
  return Buffer.from(steps[0]?.precompiled_charsmap ?? "", "base64");
}

/**
 * The reference reads a decimal as its digits divided by a power of ten, which can be off in the last bit. That bit
 * decides between spellings that differ only in order, as in a run of dots.
 */
function asReferenceReads(score: number): number {
  const [whole, fraction = ""] = String(score).split(".");
  return fraction.includes("e") ? score : Number(whole + fraction) / Number(`1e${fraction.length}`);
}
