// The command line of `npm run bench`.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { cache, TaskFailed } from "../../scripts/shell.ts";
import type { CorpusName } from "./corpus.ts";

export const CACHE = join(cache, "bench");

const HOSTS = ["node", "chromium"];
const CORPORA = ["short", "whole"];
const SIZES = ["1000", "10000", "100000"];
const PARTS = ["encoder", "first-vector", "download", "search", "vector", "open", "add"];
const CONTENDERS = [
  "purrsist",
  "purrsist-cached",
  "purrsist-hnsw",
  "onnxruntime",
  "transformers",
  "orama",
  "hnswlib",
  "mem0",
];

const HELP = `npm run bench -- [LONGMEMEVAL_FILE] [options]

  --hosts LIST     ${HOSTS}
  --corpora LIST   ${CORPORA}
  --sizes LIST     ${SIZES}
  --whole LIST     The sizes of the corpus of whole messages: 1000 and, only when named, 10000
  --parts LIST     ${PARTS}
                   and, only when named: prepare (builds stores and times nothing), million (in Node)
  --only LIST      ${CONTENDERS}. The others keep their earlier results.
  --passes N       How often each question is timed. Its median counts. Default: 1.
  --resume         Leave out the parts that the results file has complete.
  --rebuild        Fill purrsist's stores again.
  --no-build       Use the package as it is built now.
  --report         Measure nothing, and print the results.
  --write          Put the results into docs/benchmarks.md and docs/images/speed.svg.
  --results FILE   Default: ${join(CACHE, "results.json")}. The chart goes beside it.`;

function parse(args: string[]) {
  const [text, flag] = [{ type: "string" }, { type: "boolean", default: false }] as const;
  const texts = {
    hosts: text,
    corpora: text,
    sizes: text,
    whole: text,
    parts: text,
    only: text,
    passes: text,
    results: text,
  };
  const flags = { resume: flag, rebuild: flag, "no-build": flag, report: flag, write: flag, help: flag };
  try {
    return parseArgs({ args, options: { ...texts, ...flags }, allowPositionals: true });
  } catch (error) {
    throw new TaskFailed(`${(error as Error).message}\n\n${HELP}`);
  }
}

export function parseOptions(args: string[]) {
  const { values, positionals } = parse(args);
  if (values.help) {
    console.log(HELP);
    process.exit();
  }
  const list = (
    option: "hosts" | "corpora" | "sizes" | "whole" | "parts" | "only",
    usual: string[],
    others: string[] = [],
  ) => {
    const [named, known] = [values[option]?.split(",") ?? usual, [...usual, ...others]];
    const unknown = named.find((name) => !known.includes(name));
    if (unknown !== undefined) throw new TaskFailed(`--${option} has no "${unknown}". Choose from: ${known}.`);
    return known.filter((name) => named.includes(name));
  };
  const path = (name: string) => resolve(process.env.INIT_CWD ?? ".", name);
  const [file, ...extra] = positionals.map(path);
  if (extra.length > 0) throw new TaskFailed("Name one file, and separate the items of a list by commas.");
  if (file && !existsSync(file)) throw new TaskFailed(`${file} does not exist.`);
  const passes = Number(values.passes ?? 1);
  if (!Number.isInteger(passes) || passes < 1) throw new TaskFailed("--passes takes a whole number from 1.");
  return {
    ...values,
    file,
    passes,
    hosts: list("hosts", HOSTS),
    corpora: list("corpora", CORPORA) as CorpusName[],
    sizes: { short: list("sizes", SIZES).map(Number), whole: list("whole", ["1000"], ["10000"]).map(Number) },
    parts: list("parts", PARTS, ["prepare", "million"]),
    only: list("only", CONTENDERS),
    results: path(values.results ?? join(CACHE, "results.json")),
  };
}

export type Options = ReturnType<typeof parseOptions>;
