// The baselines: plain vectors, plain BM25 and Orama's hybrid search, over the engine's passages and vectors.
// A message ranks as its best passage. A context takes those passages in order, skipping any that do not fit.
// In Chinese, BM25 counts pairs of characters, as Lucene does. Orama is left out, since it is set up for English.

import { create, insertMultiple, search } from "@orama/orama";
import { stemmer } from "@orama/stemmers/english";
import { stopwords } from "@orama/stopwords/english";
import { tokensOf } from "../tokens.ts";
import type { CachedEmbedder } from "../vectors/embedder.ts";
import type { Passage } from "./passages.ts";
import type { System } from "./system.ts";

/** A score for each passage. One that is not above 0 is no match. */
type Scorer = (query: string) => Promise<number[]> | number[];

/** Lucene's defaults. */
const K1 = 1.2;
const B = 0.75;

export async function baselines(
  passages: Passage[],
  embedder: CachedEmbedder,
  chinese = false,
): Promise<Record<string, System>> {
  const embed = async (query: string) => (await embedder.embed([query], { kind: "query" }))[0]!;
  const cosines = async (query: string) => {
    const asked = await embed(query);
    return passages.map(({ vector }) => dot(vector, asked));
  };
  return {
    vectors: {
      ...ranked(passages, cosines),
      confidence: async ({ text }, hidden) =>
        (await cosines(text)).reduce(
          (best, cosine, p) => (hidden.includes(passages[p]!.conversation) ? best : Math.max(best, cosine)),
          0,
        ),
    },
    bm25: ranked(passages, bm25(passages, chinese ? wordsAndPairs : plainWords)),
    ...(!chinese && { orama: ranked(passages, await orama(passages, embedder.dimensions, embed)) }),
  };
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i]! * b[i]!;
  return sum;
}

const plainWords = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

function wordsAndPairs(text: string): string[] {
  return plainWords(text.replace(/\p{sc=Han}+/gu, " $& ")).flatMap((word) => {
    const letters = [...word];
    return /\p{sc=Han}{2}/u.test(word) ? letters.slice(1).map((second, at) => letters[at] + second) : [word];
  });
}

function bm25(passages: Passage[], split: (text: string) => string[]): Scorer {
  const ignored = new Set(stopwords);
  const terms = (text: string) =>
    split(text.toLowerCase())
      .filter((word) => !ignored.has(word))
      .map(stemmer);
  const postings = new Map<string, Map<number, number>>();
  const lengths = passages.map(({ words }, p) => {
    const own = terms(words);
    for (const term of own) {
      const counts = postings.get(term) ?? new Map<number, number>();
      postings.set(term, counts.set(p, (counts.get(p) ?? 0) + 1));
    }
    return own.length;
  });
  const average = lengths.reduce((sum, length) => sum + length, 0) / lengths.length;

  return (query) => {
    const scores = passages.map(() => 0);
    for (const term of new Set(terms(query))) {
      const counts = postings.get(term) ?? new Map<number, number>();
      const idf = Math.log(1 + (passages.length - counts.size + 0.5) / (counts.size + 0.5));
      for (const [p, count] of counts) {
        scores[p]! += (idf * count * (K1 + 1)) / (count + K1 * (1 - B + (B * lengths[p]!) / average));
      }
    }
    return scores;
  };
}

async function orama(
  passages: Passage[],
  dimensions: number,
  embed: (query: string) => Promise<Float32Array>,
): Promise<Scorer> {
  const index = create({
    schema: { text: "string", vector: `vector[${dimensions}]` } as const,
    components: { tokenizer: { stemming: true, stemmer, stopWords: stopwords } },
  });
  await insertMultiple(
    index,
    passages.map(({ words, vector }, p) => ({ id: String(p), text: words, vector: Array.from(vector) })),
  );
  return async (query) => {
    const vector = { property: "vector", value: await embed(query) };
    // Its default cut-off, a cosine of 0.8, would discard nearly every match of this model.
    const options = { term: query, vector, similarity: 0, limit: passages.length, includeVectors: true };
    const scores = passages.map(() => 0);
    for (const { id, score } of (await search(index, { mode: "hybrid", ...options })).hits) scores[Number(id)] = score;
    return scores;
  };
}

function ranked(passages: Passage[], scorer: Scorer): System {
  const costs = new Map<Passage, number>();
  let latest: { query: string; best: Passage[] } | undefined;

  async function bestPassages(query: string): Promise<Passage[]> {
    if (latest?.query === query) return latest.best;
    const scores = await scorer(query);
    const order = [...scores.keys()].filter((p) => scores[p]! > 0).sort((a, b) => scores[b]! - scores[a]! || a - b);
    const best = new Map<string, Passage>();
    for (const passage of order.map((p) => passages[p]!)) {
      if (!best.has(passage.message)) best.set(passage.message, passage);
    }
    return (latest = { query, best: [...best.values()] }).best;
  }

  return {
    search: async ({ text }, limit) => (await bestPassages(text)).slice(0, limit).map(({ message }) => [message]),
    async context({ text }, tokens) {
      let room = tokens;
      const chosen = (await bestPassages(text)).filter((passage) => {
        const cost = costs.get(passage) ?? tokensOf(passage.line);
        costs.set(passage, cost);
        if (cost > room) return false;
        room -= cost;
        return true;
      });
      const lines = chosen.map(({ line }) => line).join("");
      return { messages: chosen.map(({ message }) => message), text: lines, tokens: tokens - room };
    },
  };
}
