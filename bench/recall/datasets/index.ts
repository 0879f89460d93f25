// The benchmarks by name, and reading one from its official file.

import { readFileSync } from "node:fs";
import { expect, type History } from "./history.ts";
import { parseLocomo } from "./locomo.ts";
import { parseLongMemEval } from "./longmemeval.ts";

export type { Conversation, History, Message, Question } from "./history.ts";

const PARSERS = { locomo: parseLocomo, longmemeval: parseLongMemEval };

export type Benchmark = keyof typeof PARSERS;

export function isBenchmark(name: string): name is Benchmark {
  return Object.hasOwn(PARSERS, name);
}

export function readDataset(benchmark: Benchmark, file: string): History[] {
  try {
    const entries: unknown = JSON.parse(readFileSync(file, "utf8"));
    expect(Array.isArray(entries) && entries.length > 0, "It", "a JSON array with at least one entry");
    return PARSERS[benchmark](entries);
  } catch (cause) {
    throw new Error(`Could not read ${file} as a ${benchmark} file. ${(cause as Error).message}`, { cause });
  }
}
