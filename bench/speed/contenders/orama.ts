// Orama's hybrid search, and its ways of saving an index and restoring it.

import { create, insert, load, type RawData, save, search as query } from "@orama/orama";
import { persist, restore } from "@orama/plugin-data-persistence";
import { stemmer } from "@orama/stemmers/english";
import { stopwords } from "@orama/stopwords/english";
import { keep, kept } from "../realm/node.ts";
import {
  batches,
  fetchVectors,
  hold,
  inTurn,
  type Question,
  RESULTS,
  timedSearch,
  vectorOf,
} from "../realm/supplies.ts";

/** The plugin's formats, and "clone": Orama's own `save`, with typed vectors, kept by structured clone. */
export type Format = "clone" | "json" | "binary" | "dpack" | "seqproto";

/** At its default of 0.8, this model's vectors would add next to nothing to the keywords. */
const SIMILARITY = 0.4;

const empty = () =>
  create({
    schema: { content: "string", embedding: "vector[384]" } as const,
    sort: { enabled: false },
    components: { tokenizer: { stemming: true, stemmer, stopWords: stopwords } },
  });
let database = empty();

export async function build(size: number): Promise<void> {
  for await (const batch of batches(0, size)) {
    const vectors = await fetchVectors(batch.map(({ content }) => content));
    for (const [i, message] of batch.entries()) {
      const document: { embedding?: number[] } = { ...message, embedding: Array.from(vectors[i]!) };
      await insert(database, document);
      // The index has its own copy. This one would double what is saved and restored.
      delete document.embedding;
    }
  }
}

export async function saveAs(name: string, format: Format): Promise<void> {
  if (format !== "clone") return keep(name, await persist(database, format));
  const saved = save(database);
  type Vectors = { vectorIndexes: { embedding: { vectors: [number, [number, ArrayLike<number>]][] } } };
  for (const [, entry] of (saved.index as Vectors).vectorIndexes.embedding.vectors) {
    entry[1] = new Float32Array(entry[1]);
  }
  await keep(name, saved);
}

export async function open(name: string, format: Format): Promise<void> {
  const saved = await kept(name);
  if (format === "clone") load(database, saved as RawData);
  else database = Object.assign(await restore<typeof database>(format, saved), { tokenizer: database.tokenizer });
}

export async function findBy(value: Float32Array, text: string) {
  const vector = { value, property: "embedding" };
  return (await query(database, { mode: "hybrid", term: text, vector, similarity: SIMILARITY, limit: RESULTS })).hits;
}

const find = ({ text }: Question) => findBy(vectorOf(text), text);

export async function openToResult(name: string, format: Format, question: Question): Promise<number> {
  await hold([question.text]);
  return timedSearch(() => open(name, format).then(() => find(question)));
}

export async function warmUp(questions: Question[]): Promise<void> {
  await hold(questions.map(({ text }) => text));
  await inTurn(questions.slice(0, 10), find);
}

export const search = (questions: Question[]) => inTurn(questions, (question) => timedSearch(() => find(question)));
