// The scripts that a vocabulary's pieces are written in.

import { type Script, SCRIPTS } from "../embedder.js";

const PATTERNS: Record<Exclude<Script, "other">, RegExp> = {
  latin: /\p{sc=Latin}/u,
  greek: /\p{sc=Greek}/u,
  cyrillic: /\p{sc=Cyrillic}/u,
  arabic: /\p{sc=Arabic}/u,
  hebrew: /\p{sc=Hebrew}/u,
  devanagari: /\p{sc=Devanagari}/u,
  thai: /\p{sc=Thai}/u,
  hangul: /\p{sc=Hangul}/u,
  kana: /[\p{sc=Hiragana}\p{sc=Katakana}]/u,
  han: /\p{sc=Han}/u,
};
/** Digits, punctuation, emoji and accents. A character newer than the host's Unicode is most likely an emoji. */
const SHARED = /[\p{sc=Common}\p{sc=Inherited}\p{Cn}]/u;

/**
 * With fewer pieces, a model can spell a script but has not learnt it. English BERT has 494 for Han and fewer for the
 * rest. The multilingual model has over 2,000 for each.
 */
const FLUENT_PIECES = 1000;

const known = new Map<string, Script | undefined>();

function scriptOf(character: string): Script | undefined {
  if (!known.has(character)) {
    const fits = (script: Script) => script === "other" || PATTERNS[script].test(character);
    known.set(character, SHARED.test(character) ? undefined : SCRIPTS.find(fits));
  }
  return known.get(character);
}

function scriptsOf(piece: string): Set<Script> {
  const scripts = new Set<Script>();
  for (const character of piece) {
    const script = scriptOf(character);
    if (script) scripts.add(script);
  }
  return scripts;
}

/** Single ASCII letters always stay, because text in any script holds names and codes. */
export function survivesCut(piece: string, scripts: Script[]): boolean {
  return /^(▁|##)?[a-z]$/i.test(piece) || [...scriptsOf(piece)].every((script) => scripts.includes(script));
}

export function readableScripts(pieces: string[]): Script[] {
  const counts = new Map<Script, number>();
  for (const piece of pieces) for (const script of scriptsOf(piece)) counts.set(script, (counts.get(script) ?? 0) + 1);
  // A very small vocabulary reads the script that it has most of.
  const enough = Math.min(FLUENT_PIECES, Math.max(...counts.values()));
  return SCRIPTS.filter((script) => (counts.get(script) ?? 0) >= enough);
}
