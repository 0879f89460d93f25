// The command line of `npm run eval`.

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { type Half, HALVES } from "./datasets/chinese.ts";
import { type Benchmark, isBenchmark, isChinese, OWN_FOLDERS } from "./datasets/index.ts";
import { type HeldOut, readHeldOut } from "./fit/folds.ts";
import { DEFAULT_CACHE, type Runtime } from "./vectors/embedder.ts";

export const USAGE = `npm run eval -- locomo|longmemeval|cmrc FILE [options]
npm run eval -- beam|memdaily FOLDER [options]
npm run eval -- prefeval FOLDER --among LONGMEMEVAL_FILE [options]
npm run eval -- lives|chinese [FOLDER] [options]

  --half HALF          Of the lives or the Chinese set: tuning (the default), held-out or all
  --embedder MODEL     minilm (the default), multilingual, the folder of a model, or none for keywords alone
  --fill N             With --among: adds short messages of that file to each history, until it has N
  --misses             Lists the questions that missed evidence, with that evidence
  --smoke              Ten questions, spread over the categories
  --histories A,B      Only these: a sample_id of LoCoMo, a question_id of LongMemEval
  --no-baselines       purrsist alone
  --embed-speakers     The baselines embed each passage with its speaker's name in front
  --held-out           Ranks each history with the weights that \`npm run fit\` found without it
  --observations       Adds LoCoMo's \`observation\` entries as facts, through a scripted endpoint
  --vectors RUNTIME    What runs the model: wasm (purrsist's encoder), or native (onnxruntime), which runs
                       only minilm and is its default on the English benchmarks
  --model FOLDER       A copy of the default model. Otherwise it is downloaded once
  --rebuild            Builds every history again without its evidence, instead of hiding that by a filter
  --fresh              Ignores the results of an earlier run of this build with these options
  --out FOLDER         For report.md, summary.json, questions.jsonl and hypotheses.jsonl. Default: in the cache
  --cache FOLDER       Vectors, LLM replies and finished questions. Default: ~/.cache/purrsist/eval

With an OpenAI-compatible endpoint, whose key is read from PURRSIST_EVAL_API_KEY:

  --llm-url URL        Its base URL, which usually ends in /v1
  --llm-model NAME     Answers each question from its context
  --judge NAME         Judges the answers
  --facts              The memory extracts facts too, with --llm-model. These calls are not cached
  --context-tokens N   The budget of the context to answer from. Default: 4000
  --budget N           Stops once this many LLM tokens are spent. Default: 1000000
  --llm-body JSON      More fields for each request. Default: {"temperature":0}`;

/** All that can change a result. */
export interface Method {
  benchmark: Benchmark;
  half?: Half | "all" | undefined;
  /** A file of LongMemEval, whose histories bury PrefEval's preferences, or `fill` others. */
  among?: string | undefined;
  fill?: number | undefined;
  /** "minilm", "multilingual", "none" or an absolute path. */
  embedder: string;
  smoke: boolean;
  histories: string[] | undefined;
  baselines: boolean;
  embedSpeakers?: boolean | undefined;
  vectors: Runtime;
  rebuild: boolean;
  observations?: boolean | undefined;
  heldOut?: HeldOut | undefined;
  llm?: {
    baseUrl: string;
    model: string;
    judge: string | undefined;
    facts: boolean;
    contextTokens: number;
    extraBody: Record<string, unknown>;
  };
}

export interface Options {
  method: Method;
  file: string;
  model: string | undefined;
  fresh: boolean;
  misses: boolean;
  out: string | undefined;
  cache: string;
  budget: number;
}

const flag = { type: "boolean" } as const;
const text = { type: "string" } as const;
const LLM_OPTIONS = {
  "llm-url": text,
  "llm-model": text,
  judge: text,
  facts: flag,
  "context-tokens": text,
  budget: text,
  "llm-body": text,
};
const OPTIONS = {
  half: text,
  among: text,
  fill: text,
  embedder: text,
  misses: flag,
  smoke: flag,
  histories: text,
  "no-baselines": flag,
  "embed-speakers": flag,
  vectors: text,
  model: text,
  rebuild: flag,
  "held-out": flag,
  observations: flag,
  fresh: flag,
  out: text,
  cache: text,
  ...LLM_OPTIONS,
};

export function parseOptions(args: string[]): Options {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [benchmark = "", file = OWN_FOLDERS[benchmark], extra] = positionals;
  if (!isBenchmark(benchmark) || !file || extra) throw new Error(`Name a benchmark and its file.\n\n${USAGE}`);
  // npm runs scripts at the root, and says here where it was called.
  const path = (given: string) => resolve(process.env.INIT_CWD ?? "", given);
  const { embedder = "minilm", "llm-url": baseUrl, "llm-model": model, judge, facts = false } = values;
  const { vectors = embedder === "minilm" && !isChinese(benchmark) ? "native" : "wasm" } = values;
  if (vectors !== "native" && vectors !== "wasm") throw new Error("--vectors must be native or wasm.");
  if (vectors === "native" && embedder !== "minilm") throw new Error("--vectors native runs only --embedder minilm.");
  if (values["held-out"] && !["locomo", "longmemeval"].includes(benchmark)) {
    throw new Error("--held-out is for the histories of LoCoMo and LongMemEval. Our own sets have --half held-out.");
  }

  const method: Method = {
    benchmark,
    half: halfOf(benchmark, values.half),
    among: values.among && path(values.among),
    fill: values.fill === undefined ? undefined : count("--fill", values.fill),
    embedder: ["minilm", "multilingual", "none"].includes(embedder) ? embedder : path(embedder),
    smoke: values.smoke ?? false,
    histories: values.histories?.split(","),
    baselines: !values["no-baselines"],
    embedSpeakers: values["embed-speakers"],
    vectors,
    rebuild: values.rebuild ?? false,
    observations: values.observations,
    heldOut: values["held-out"] ? readHeldOut(DEFAULT_CACHE) : undefined,
  };
  if (Object.keys(LLM_OPTIONS).some((name) => name in values)) {
    if (!baseUrl || !model) throw new Error("The LLM options need both --llm-url and --llm-model.");
    if (!/^https?:\/\//.test(baseUrl) || !URL.canParse(baseUrl)) throw new Error("--llm-url must be an http(s) URL.");
    if (facts && method.rebuild) throw new Error("--rebuild would extract the facts again for each question. Drop it.");
    const contextTokens = count("--context-tokens", values["context-tokens"] ?? "4000");
    method.llm = { baseUrl, model, judge, facts, contextTokens, extraBody: body(values["llm-body"]) };
  }

  return {
    method,
    file: path(file),
    model: values.model && path(values.model),
    fresh: values.fresh ?? false,
    misses: values.misses ?? false,
    out: values.out && path(values.out),
    cache: path(values.cache ?? DEFAULT_CACHE),
    budget: count("--budget", values.budget ?? "1000000"),
  };
}

/** The held-out half is asked only by name, so that nobody sees it by accident. */
function halfOf(benchmark: Benchmark, given: string | undefined): Method["half"] {
  if (!OWN_FOLDERS[benchmark]) {
    if (given !== undefined) throw new Error("Only the lives and the Chinese set have halves. Drop --half.");
    return undefined;
  }
  const half = [...HALVES, "all" as const].find((name) => name === (given ?? "tuning"));
  if (!half) throw new Error("--half must be tuning, held-out or all.");
  return half;
}

function count(name: string, given: string): number {
  if (!/^[1-9]\d*$/.test(given)) throw new Error(`${name} must be a whole number above 0.`);
  return Number(given);
}

function body(given = '{"temperature":0}'): Record<string, unknown> {
  try {
    const fields: unknown = JSON.parse(given);
    if (fields?.constructor === Object) return fields as Record<string, unknown>;
  } catch {
    // The same message serves both faults.
  }
  throw new Error("--llm-body must be a JSON object.");
}
