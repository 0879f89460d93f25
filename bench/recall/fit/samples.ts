// The histories that the weights are fitted on, each in an open memory.

import { join } from "node:path";
import type { Memory, SearchOptions } from "../../../pkg/src/node.js";
import { CHINESE_FOLDER } from "../datasets/chinese.ts";
import { type History, type Question, readDataset } from "../datasets/index.ts";
import { LIVES_FOLDER, readLivesIn } from "../datasets/lives.ts";
import { remember } from "../remember.ts";
import { queryOf } from "../systems/purrsist.ts";
import { cachedEmbedder } from "../vectors/embedder.ts";
import { advice, changes } from "./pairs.ts";
import { paraphrases } from "./paraphrases.ts";

export const FOLDS = 5;

/** How much one question of each source counts in each fit. Small sources count for more. */
const IMPORTANCE = {
  locomo: { relevance: 1.3, replacement: 1, presence: 1 },
  longmemeval: { relevance: 10, replacement: 3, presence: 30 },
  lives: { relevance: 2.5, replacement: 3, presence: 1.5 },
  notes: { relevance: 2.5, replacement: 1, presence: 1 },
  chinese: { relevance: 1, replacement: 1, presence: 1 },
  changes: { relevance: 0.1, replacement: 1, presence: 0 },
  advice: { relevance: 0.3, replacement: 0.5, presence: 0 },
  // The order of these says nothing.
  paraphrases: { relevance: 0, replacement: 0, presence: 6 },
};

export interface Sample {
  source: keyof typeof IMPORTANCE;
  importance: (typeof IMPORTANCE)["locomo"];
  history: History;
  memory: Memory;
  fold: number;
}

const labelled = (path: string) => join(LIVES_FOLDER, "..", path);

export async function openSamples(locomo: string, longmemeval: string): Promise<Sample[]> {
  const lives = readLivesIn(join(LIVES_FOLDER, "tuning"));
  const [en = [], zh = []] = ["-en-", "-zh-"].map((language) => lives.filter(({ id }) => id.includes(language)));
  const long = readDataset("longmemeval", longmemeval);
  const sources: Record<Sample["source"], History[]> = {
    locomo: readDataset("locomo", locomo),
    longmemeval: long,
    lives,
    notes: readLivesIn(labelled("notes")),
    chinese: readDataset("chinese", CHINESE_FOLDER).filter(({ id }) => id.startsWith("tuning")),
    changes: [
      ...changes(labelled("changes/en.tsv"), en),
      ...changes(labelled("changes/zh.tsv"), zh),
      ...changes(labelled("changes/en-at-once.tsv"), en, true),
      ...changes(labelled("changes/zh-at-once.tsv"), zh, true),
    ],
    // The users of LongMemEval state many tastes of their own, which makes its histories the harder place for one.
    advice: [...advice(labelled("advice/en.tsv"), long), ...advice(labelled("advice/zh.tsv"), zh)],
    paraphrases: [paraphrases()],
  };
  const [samples, embedder] = [[] as Sample[], cachedEmbedder()];
  for (const source of Object.keys(sources) as Sample["source"][]) {
    for (const [n, history] of sources[source].entries()) {
      const memory = await remember(history.conversations, embedder);
      samples.push({ source, importance: IMPORTANCE[source], history, memory, fold: n % FOLDS });
    }
  }
  return samples;
}

export const ask = ({ memory }: Sample, question: Question, options: SearchOptions) =>
  memory.search(queryOf(question), { now: question.now, explain: true, ...options });

/** Asks every question. The result gives what came of all but one fold, or with `FOLDS`, of all. */
export async function collect<T>(samples: Sample[], each: (question: Question, sample: Sample) => Promise<T[]>) {
  const all: { fold: number; item: T }[] = [];
  for (const sample of samples) {
    for (const question of sample.history.questions) {
      all.push(...(await each(question, sample)).map((item) => ({ fold: sample.fold, item })));
    }
  }
  return (without: number) => all.filter(({ fold }) => fold !== without).map(({ item }) => item);
}
