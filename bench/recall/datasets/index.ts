// The benchmarks by name, and reading one from its official file, or the project's own from its folder.

import { readFileSync } from "node:fs";
import { readChinese } from "./chinese.ts";
import { parseCmrc } from "./cmrc.ts";
import { expect, type History } from "./history.ts";
import { parseLocomo } from "./locomo.ts";
import { parseLongMemEval } from "./longmemeval.ts";

export type { Conversation, History, Message, Question } from "./history.ts";

const PARSERS = { locomo: parseLocomo, longmemeval: parseLongMemEval, cmrc: parseCmrc };

export type Benchmark = keyof typeof PARSERS | "chinese";

export function isBenchmark(name: string): name is Benchmark {
  return name === "chinese" || Object.hasOwn(PARSERS, name);
}

export const isChinese = (benchmark: Benchmark): boolean => benchmark === "chinese" || benchmark === "cmrc";

export function readDataset(benchmark: Benchmark, file: string): History[] {
  try {
    if (benchmark === "chinese") return readChinese(file);
    const entries: unknown = JSON.parse(readFileSync(file, "utf8"));
    expect(Array.isArray(entries) && entries.length > 0, "It", "a JSON array with at least one entry");
    return PARSERS[benchmark](entries);
  } catch (cause) {
    throw new Error(
      `Could not read ${file} as a ${benchmark} ${benchmark === "chinese" ? "set" : "file"}. ${(cause as Error).message}`,
      { cause },
    );
  }
}
