// The measurements. Contenders stay in their own realms and take turns, so that a busy machine slows them alike.

import { measureSize } from "../../scripts/size.ts";
import type { CorpusName } from "./corpus.ts";
import type { Host, Remote } from "./hosts.ts";
import type { Prepared } from "./prepared.ts";
import type { Question } from "./realm/supplies.ts";
import type { Series } from "./results.ts";
import { SHAPES, WORDS, wordsOf } from "./shapes.ts";
import { lowest, MEDIAN, quantile, recall } from "./statistics.ts";
import { dot, type Workload } from "./workload.ts";

export const SMALLEST = 1000;
const [OPENS, QUESTIONS_IN_A_TURN, MOST_EF] = [5, 10, 4096];
/** What hnswlib's `ef` is raised to reach. */
const RECALL = 0.98;
/** A cache that holds every vector of the largest corpus. */
const CACHED = { cacheBytes: 64_000_000 };
/** A smaller memory has no HNSW segment. */
const HNSW_FROM = 10_000;
/** Restoring a larger index overflows a worker's stack. */
const ORAMA_IN_WORKER_UP_TO = 10_000;
/** The warm-up is enough for V8 to finish optimising the modules. */
const ENCODER = { warmUp: 4, rounds: 11, tokensInARound: 400 };

export interface Bench {
  host: Host;
  models: string;
  /** Whether this contender takes part. */
  wants(contender: string): boolean;
  record(measure: string, contender: string, series: Omit<Series, "run">): void;
}

export interface CorpusBench extends Bench {
  corpus: CorpusName;
  size: number;
  passes: number;
  workload: Workload;
  prepared: Prepared;
}

type Turns<Input> = Record<string, (input: Input, turn: number) => Promise<number | number[]>>;

/** Each contender's times. Every other turn goes in reverse order. */
async function takeTurns<Input>(contenders: Turns<Input>, inputs: Input[]): Promise<[string, number[]][]> {
  const times = Object.keys(contenders).map((name): [string, number[]] => [name, []]);
  for (const [turn, input] of inputs.entries()) {
    for (const [name, values] of turn % 2 === 0 ? times : times.toReversed()) {
      values.push(...[await contenders[name]!(input, turn)].flat());
    }
  }
  return times;
}

const times = (count: number) => Array.from({ length: count });
const chunks = <Item>(items: Item[], size: number) =>
  times(Math.ceil(items.length / size)).map((_, i) => items.slice(i * size, (i + 1) * size));

/** A slow contender is asked one question in this many. It divides `QUESTIONS_IN_A_TURN`. */
const FEWER = 5;
const oneIn = (every: number, questions: Question[]) => questions.filter((_, i) => i % every === 0);

/** Each contender's time for each question: the median over the passes. */
async function ask({ workload, passes }: CorpusBench, contenders: Turns<Question[]>): Promise<[string, number[]][]> {
  const turns = times(passes).flatMap(() => chunks(workload.questions, QUESTIONS_IN_A_TURN));
  return (await takeTurns(contenders, turns)).map(([name, values]) => {
    const byPass = chunks(values, values.length / passes);
    const ofQuestion = (i: number) => byPass.map((pass) => pass[i]!);
    return [name, byPass[0]!.map((_, i) => quantile(ofQuestion(i), MEDIAN))];
  });
}

const encoder = ({ host, wants, record }: Bench) =>
  host.with(async (start) => {
    const engines: Record<string, Pick<Remote<"encoder">, "embed" | "vector">> = {};
    const details: Record<string, { detail: string }> = {};
    for (const name of wants("purrsist") ? ["purrsist", "plain"] : []) {
      const twin = (engines[name] = await start("encoder"));
      details[name] = { detail: `${await twin.load(name === "plain")} SIMD` };
    }
    if (wants("onnxruntime")) engines.onnxruntime = await start("onnxruntime");
    const vectors = await Promise.all(Object.values(engines).map((engine) => engine.vector(WORDS)));
    if (!vectors.every((vector) => dot(vector, vectors[0]!) > 0.97)) throw new Error("The encoders disagree.");

    for (const shape of SHAPES) {
      const [words, calls] = [wordsOf(shape), Math.ceil(ENCODER.tokensInARound / (shape.texts * shape.tokens))];
      const turns = Object.entries(engines).map(([name, engine]) => [name, () => engine.embed(words, calls)]);
      for (const [name, values] of await takeTurns(Object.fromEntries(turns), times(ENCODER.warmUp + ENCODER.rounds))) {
        record(`embed ${shape.texts}x${shape.tokens}`, name, {
          values: values.slice(ENCODER.warmUp),
          ...details[name],
        });
      }
    }
  });

async function firstVector({ host, models, wants, record }: Bench): Promise<void> {
  const text = WORDS.slice(0, 10).join(" ");
  const turns: Turns<unknown> = {};
  if (wants("purrsist")) turns.purrsist = () => host.fresh("model", (it) => it.firstVector(models, text));
  if (wants("transformers"))
    turns.transformers = () => host.fresh("transformers", (it) => it.firstVector(models, text));
  // The first turn fills the caches.
  for (const [name, values] of await takeTurns(turns, times(1 + OPENS))) {
    record("first vector", name, { values: values.slice(1) });
  }
}

async function download({ wants, record }: Bench): Promise<void> {
  if (wants("purrsist")) record("download", "purrsist", { values: [(await measureSize()).total] });
}

async function search(bench: CorpusBench, period = bench.size): Promise<void> {
  const { host, size, models, prepared, wants, record } = bench;
  const { questions } = bench.workload;
  const store = (wants("purrsist") || wants("purrsist-cached")) && (await prepared.store(host, size, period));
  const index = wants("orama") && (await prepared.orama(host, size));
  const mem0 = wants("mem0") && (await prepared.mem0(size));
  await host.with(async (start) => {
    const turns: Turns<Question[]> = {};
    const notes: Record<string, Pick<Series, "every">> = {};
    if (index) {
      const orama = await start("orama");
      await orama.open(index.name, index.format);
      await orama.warmUp(questions);
      turns.orama = (some) => orama.search(some);
    }
    if (index && host.name === "chromium" && size <= ORAMA_IN_WORKER_UP_TO) {
      const orama = await start("in-worker");
      await orama.load("orama");
      await orama.call("open", index.name, index.format);
      await orama.search(questions.slice(0, 40));
      turns["orama in worker"] = (some) => orama.search(some);
    }
    if (mem0) {
      const peer = await start("mem0");
      await peer.open(mem0);
      await peer.warmUp(oneIn(FEWER, questions));
      turns.mem0 = (some) => peer.search(oneIn(FEWER, some));
      notes.mem0 = { every: FEWER };
    }
    const ours = store && wants("purrsist") && (await start("purrsist"));
    if (ours) {
      const model = await start("model");
      await model.firstVector(models, WORDS.join(" "));
      await model.embed(questions.slice(0, 40));
      await ours.open(store.name);
      await ours.neighbours(questions);
      await ours.warmUp(questions);
      // Before a second purrsist starts: in Chromium, any of their workers might answer.
      record("memory", "purrsist", { values: [await ours.linearMemory()] });
      if (host.name === "node") record("import memory", "purrsist", { values: [store.importBytes] });
      turns.purrsist = (some) => ours.search(some);
      turns.model = (some) => model.embed(some);
    }
    const cached = store && wants("purrsist-cached") && (await start("purrsist"));
    if (cached) {
      await cached.open(store.name, CACHED);
      await cached.warmUp(questions);
      turns.cached = (some) => cached.search(some);
    }
    for (const [name, values] of await ask(bench, turns)) record("search", name, { values, ...notes[name] });
    for (const memory of [ours, cached]) if (memory) await memory.close();
  });
}

async function vector(bench: CorpusBench): Promise<void> {
  const { host, size, prepared, wants, record } = bench;
  const { questions } = bench.workload;
  const exact = await prepared.exact(size);
  const store = (wants("purrsist") || wants("purrsist-cached")) && (await prepared.store(host, size));
  const withGraphs = wants("purrsist-hnsw") && size >= HNSW_FROM && (await prepared.storeWithGraphs(size));
  const graph = wants("hnswlib") && (await prepared.graph(size));
  await host.with(async (start) => {
    const ours: Record<string, Remote<"purrsist">> = {};
    if (store && wants("purrsist")) {
      await (ours.purrsist = await start("purrsist")).openInMemory(store.name);
      await (ours.stored = await start("purrsist")).open(store.name);
    }
    if (store && wants("purrsist-cached")) await (ours.cached = await start("purrsist")).open(store.name, CACHED);
    if (withGraphs) {
      await (ours.hnsw = await start("purrsist")).openInMemory(withGraphs, { vectorIndex: "hnsw" });
      await ours.hnsw.idle();
    }
    const hnswlib = graph && (await start("hnswlib"));
    if (hnswlib) await hnswlib.open(graph, size);

    async function measure(name: string, truth: number[][], inWorker: boolean): Promise<void> {
      const turns: Turns<Question[]> = {};
      const notes: Record<string, Pick<Series, "recall" | "detail">> = {};
      for (const [who, memory] of Object.entries(ours)) {
        notes[who] = { recall: recall(await memory.neighbours(questions), truth) };
        turns[who] = (some) => memory.nearest(some);
      }
      if (hnswlib) {
        const recallAt = async (ef: number) => recall(await hnswlib.neighbours(questions, ef), truth);
        const ef = await lowest(10, MOST_EF, async (tried) => (await recallAt(tried)) >= RECALL);
        notes.hnswlib = { recall: await recallAt(ef), detail: `ef ${ef}` };
        turns.hnswlib = (some) => hnswlib.nearest(some);
        if (inWorker) {
          const peer = await start("in-worker");
          await peer.load("hnswlib");
          await peer.call("open", graph, size);
          await peer.call("setEf", ef);
          await peer.search(questions);
          notes["hnswlib in worker"] = notes.hnswlib;
          turns["hnswlib in worker"] = (some) => peer.search(some);
        }
      }
      for (const [who, values] of await ask(bench, turns)) record(name, who, { values, ...notes[who] });
    }

    await measure("vector", exact.all, host.name === "chromium");
    for (const who of ["stored", "cached", "hnsw"]) {
      await ours[who]?.close();
      delete ours[who];
    }
    await ours.purrsist?.deleteOdd(size);
    if (hnswlib) await hnswlib.deleteOdd(size);
    await measure("vector half", exact.half, false);
  });
}

async function open({ host, size, prepared, workload, wants, record }: CorpusBench, period = size): Promise<void> {
  const question = workload.questions[0]!;
  const turns: Turns<unknown> = {};
  const details: Record<string, { detail: string }> = {};
  if (wants("purrsist")) {
    const { name } = await prepared.store(host, size, period);
    const texts = await host.fresh("purrsist", async (ours) => {
      await ours.open(name);
      await ours.warmUp([question]);
      await ours.close();
      return ours.heldTexts();
    });
    turns.purrsist = () =>
      host.fresh("purrsist", (ours) => ours.openToResult(name, question, texts).finally(() => ours.close()));
  }
  if (wants("orama")) {
    const { name, format } = await prepared.orama(host, size);
    details.orama = { detail: format };
    turns.orama = () => host.fresh("orama", (orama) => orama.openToResult(name, format, question));
  }
  if (wants("mem0")) {
    const name = await prepared.mem0(size);
    const texts = await host.fresh("mem0", async (mem0) => {
      await mem0.open(name);
      await mem0.warmUp([question]);
      return mem0.heldTexts();
    });
    turns.mem0 = () => host.fresh("mem0", (mem0) => mem0.openToResult(name, question, texts));
  }
  for (const [name, values] of await takeTurns(turns, times(OPENS))) record("open", name, { values, ...details[name] });
}

async function add({ host, size, prepared, workload, wants, record }: CorpusBench): Promise<void> {
  const sizes: Record<string, number> = wants("purrsist")
    ? { purrsist: size, ...(size > SMALLEST && { smallest: SMALLEST }) }
    : {};
  await host.with(async (start) => {
    const turns: Turns<Workload["unseen"]> = {};
    const undo: (() => Promise<void>)[] = [];
    for (const [name, count] of Object.entries(sizes)) {
      const [store, ours] = [await prepared.store(host, count), await start("purrsist")];
      const restored = prepared.changing(host, store);
      await ours.open(store.name);
      turns[name] = (messages) => ours.add(messages);
      undo.push(() => ours.undoAdds().then(() => ours.close().then(restored)));
    }
    if (wants("mem0")) {
      const [name, mem0] = [await prepared.mem0(size), await start("mem0")];
      await mem0.open(name);
      turns.mem0 = (messages) => mem0.add(messages);
      undo.push(() => mem0.undoAdds());
    }
    for (const [name, values] of await takeTurns(turns, chunks(workload.unseen, 1))) {
      record("add", name, { values: values.slice(10) });
    }
    for (const step of undo) await step();
  });
}

/** Ten copies of the corpus at `size`. */
async function million(bench: CorpusBench): Promise<void> {
  const copies: CorpusBench = {
    ...bench,
    size: bench.size * 10,
    wants: (contender) => contender === "purrsist" && bench.wants(contender),
    record: (measure, contender, series) => bench.record(`copies ${measure}`, contender, series),
  };
  await open(copies, bench.size);
  await search(copies, bench.size);
}

/** Measures nothing, and builds what the other parts would. */
async function prepare({ host, corpus, size, prepared, wants }: CorpusBench): Promise<void> {
  if (wants("purrsist") || wants("purrsist-cached")) await prepared.store(host, size);
  if (wants("orama")) await prepared.orama(host, size);
  if (wants("mem0")) await prepared.mem0(size);
  if (corpus === "whole") return;
  await prepared.exact(size);
  if (wants("purrsist-hnsw") && size >= HNSW_FROM) await prepared.storeWithGraphs(size);
  if (wants("hnswlib")) await prepared.graph(size);
}

export const PLAIN_PARTS: Record<string, (bench: Bench) => Promise<void>> = {
  encoder,
  "first-vector": firstVector,
  download,
};
export const CORPUS_PARTS: Record<string, (bench: CorpusBench) => Promise<void>> = {
  prepare,
  search,
  vector,
  open,
  add,
  million,
};
