// Fits the weights of ranking and of confidence to both benchmarks at once, through the public API.

import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Filter, Hit, Memory } from "../../../pkg/src/node.js";
import { type Benchmark, type History, type Question, readDataset } from "../datasets/index.ts";
import { remember } from "../remember.ts";
import { cachedEmbedder, DEFAULT_CACHE } from "../vectors/embedder.ts";
import { writeHeldOut } from "./folds.ts";
import { type Case, fitPresence, fitRanking, type Ranking, type Row, score, type Weights } from "./optimise.ts";
import { paraphrases } from "./paraphrases.ts";

const WEIGHTS = new URL("../../../crate/engine/src/recall/weights.json", import.meta.url);
const FOLDS = 5;
/** As many as a search proposes by default, so that fitting sees the candidates that users get. */
const CANDIDATES = 100;
/** LongMemEval's sample has a thirteenth of LoCoMo's questions, so each counts for more. */
const IMPORTANCE = { locomo: 1, longmemeval: 8 };
/** The benchmarks hardly ask for these, so they keep the weights that the tests of their cases need. */
const SET_BY_HAND = [
  "fact",
  "inherited",
  "linked",
  "outdated",
  "retold",
  "assistant",
  "codes",
  "complete",
  "crowded",
  "follows",
  "preference",
  "recent",
];

const SMALL_MEMORIES = [3, 30];

interface Sample {
  history: History;
  fold: number;
  importance: number;
}

const [locomo, longmemeval] = process.argv.slice(2).map((file) => resolve(process.env.INIT_CWD ?? "", file));
if (!locomo || !longmemeval) throw new Error("Usage: npm run fit -- LOCOMO_FILE LONGMEMEVAL_FILE");
const samples = Object.entries({ locomo, longmemeval }).flatMap(([benchmark, file]) =>
  readDataset(benchmark as Benchmark, file).map((history, n) => ({
    history,
    fold: n % FOLDS,
    importance: IMPORTANCE[benchmark as keyof typeof IMPORTANCE],
  })),
);
// They belong to no fold, so every fit has them. Their order says nothing, so ranking is fitted without them.
const own: Sample = { history: paraphrases(), fold: FOLDS + 1, importance: 6 };
const embedder = cachedEmbedder();
const current = JSON.parse(readFileSync(WEIGHTS, "utf8")) as Weights;
const byHand = Object.fromEntries(SET_BY_HAND.map((name) => [name, current[name] ?? 0]));
const presenceNames = Object.keys(current).filter((name) => name.startsWith("any_"));
const rankingNames = Object.keys(current).filter((name) => ![...presenceNames, ...SET_BY_HAND, "base"].includes(name));

/** Asks every answerable question, and keeps what comes of it with the question's fold. */
async function collect<T>(from: Sample[], ask: (memory: Memory, question: Question, sample: Sample) => Promise<T[]>) {
  const all: { fold: number; item: T }[] = [];
  for (const [n, sample] of from.entries()) {
    if (process.stderr.isTTY) process.stderr.write(`\rHistory ${n + 1} of ${from.length} `);
    const memory = await remember(sample.history.conversations, embedder);
    for (const question of sample.history.questions.filter((q) => q.answerable && q.evidence.length > 0)) {
      all.push(...(await ask(memory, question, sample)).map((item) => ({ fold: sample.fold, item })));
    }
    await memory.close();
  }
  return (without: number) => all.filter(({ fold }) => fold !== without).map(({ item }) => item);
}

const row = (names: string[], explanation: Hit["explanation"] = {}): Row => ({
  values: Float64Array.from(names, (name) => explanation[name]?.value ?? 0),
  offset: SET_BY_HAND.reduce((sum, name) => sum + (explanation[name]?.share ?? 0), 0),
});

const named = (names: string[], weights: Float64Array): Weights =>
  Object.fromEntries(names.map((name, n) => [name, Math.round(weights[n]! * 100) / 100]));

/** Each fold's weights, and last, those of all the data. */
const eachFold = (fit: (without: number) => Weights) => Array.from({ length: FOLDS + 1 }, (_, fold) => fit(fold));

const rankings = await collect<Ranking>(samples, async (memory, { text, now, evidence }, { importance }) => {
  const { results } = await memory.search(text, { now, limit: CANDIDATES, explain: true, weights: current });
  const rows = (wanted: boolean) =>
    results.filter((hit) => evidence.includes(hit.id) === wanted).map((hit) => row(rankingNames, hit.explanation));
  return [{ wanted: rows(true), others: rows(false), weight: importance / Math.sqrt(evidence.length) }];
});
const relevance = eachFold((without) => {
  const weights = fitRanking(rankings(without), rankingNames.length);
  // The order is the same for any base. This one gives the median wanted record a score of one half.
  const wanted = Float64Array.from(
    rankings(without).flatMap((ranking) => ranking.wanted.map((r) => score(r, weights))),
  );
  const base = -Math.round(wanted.toSorted()[wanted.length >> 1]! * 100) / 100;
  return { base, ...named(rankingNames, weights), ...byHand };
});

const cases = await collect<Case>([...samples, own], async (memory, question, { history, fold, importance }) => {
  const { text, now, evidence, evidenceConversations } = question;
  const others = history.conversations.filter(({ id }) => !evidenceConversations.includes(id));
  const said = others.flatMap(({ messages }) => messages.filter(({ role }) => role === "user").map(({ id }) => id));
  // A new user has a handful of messages, so confidence has to hold there too.
  const few = (size: number) =>
    Array.from({ length: size }, (_, n) => said[(text.length * 31 + n * 97) % said.length]!);
  const views: [Filter, Filter, number][] = [
    [{}, { conversation: { nin: evidenceConversations } }, importance],
    ...SMALL_MEMORIES.map((size): [Filter, Filter, number] => [
      { id: [...few(size), ...evidence] },
      { id: few(size + evidence.length) },
      importance / SMALL_MEMORIES.length,
    ]),
  ];
  const found: Case[] = [];
  for (const [present, removed, weight] of views) {
    for (const filter of [present, removed]) {
      const { explanation } = await memory.search(text, {
        now,
        filter,
        explain: true,
        weights: relevance[Math.min(fold, FOLDS)]!,
      });
      found.push({ ...row(presenceNames, explanation), present: filter === present, weight });
    }
  }
  return found;
});
const fitted = eachFold((without) => ({
  ...relevance[without],
  ...named(presenceNames, fitPresence(cases(without), presenceNames.length)),
}));

writeFileSync(WEIGHTS, `${JSON.stringify(fitted[FOLDS], null, 2)}\n`);
writeHeldOut(DEFAULT_CACHE, Object.fromEntries(samples.map(({ history, fold }) => [history.id, fitted[fold]!])));
console.log(fitted[FOLDS]);
console.log("Wrote weights.json. `npm run eval -- … --held-out` gives the cross-validated figures.");
