// The benchmarks by name, and reading one from its official files, or the project's own from its folder.

import { readBeam } from "./beam.ts";
import { CHINESE_FOLDER, readChinese } from "./chinese.ts";
import { parseCmrc } from "./cmrc.ts";
import { expect, type History, readJson } from "./history.ts";
import { LIVES_FOLDER, readLives } from "./lives.ts";
import { parseLocomo } from "./locomo.ts";
import { parseLongMemEval } from "./longmemeval.ts";
import { readMemDaily } from "./memdaily.ts";
import { readPrefEval } from "./prefeval.ts";

export type { Conversation, History, Message, Question } from "./history.ts";

const fromArray = (parse: (entries: unknown[]) => History[]) => (file: string) => {
  const entries = readJson(file);
  expect(Array.isArray(entries) && entries.length > 0, "It", "a JSON array with at least one entry");
  return parse(entries);
};

const READERS = {
  locomo: fromArray(parseLocomo),
  longmemeval: fromArray(parseLongMemEval),
  cmrc: fromArray(parseCmrc),
  chinese: readChinese,
  lives: readLives,
  beam: readBeam,
  memdaily: readMemDaily,
  prefeval(folder: string, among?: string): History[] {
    expect(among, "--among", "a file of LongMemEval, whose histories bury the preferences");
    return readPrefEval(folder, readDataset("longmemeval", among));
  },
};

export type Benchmark = keyof typeof READERS;

/** The project's own sets, which have a tuning half and a held-out half. */
export const OWN_FOLDERS: Partial<Record<string, string>> = { chinese: CHINESE_FOLDER, lives: LIVES_FOLDER };

export const isBenchmark = (name: string): name is Benchmark => Object.hasOwn(READERS, name);

export const isChinese = (benchmark: Benchmark): boolean => ["chinese", "cmrc", "memdaily"].includes(benchmark);

export function readDataset(benchmark: Benchmark, file: string, among?: string): History[] {
  try {
    return READERS[benchmark](file, among);
  } catch (cause) {
    const what = ["locomo", "longmemeval", "cmrc"].includes(benchmark) ? "file" : "set";
    throw new Error(`Could not read ${file} as a ${benchmark} ${what}. ${(cause as Error).message}`, { cause });
  }
}
