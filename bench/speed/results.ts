// What has been measured, in one JSON file that later runs add to.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { CorpusName } from "./corpus.ts";

export interface Series {
  /** Milliseconds, or bytes, in the order of the questions or rounds. */
  values: number[];
  /** 5 if only every fifth question was asked, from the first on. */
  every?: number;
  /** When the run began. Series of one run took turns. */
  run: string;
  recall?: number;
  /** A setting that the benchmark chose. */
  detail?: string;
}

export interface Results {
  /** By host: the machine and the versions. */
  setups: Record<string, string>;
  /** By "host/size/measure/contender". The size is 0 where there is no corpus. */
  series: Record<string, Series>;
  /** By "host/size/part": `true`, or what went wrong. */
  parts: Record<string, true | string>;
}

/** What a measure or a part is called in the keys of `Results`. */
export const nameIn = (corpus: CorpusName | undefined, name: string) => (corpus === "whole" ? `whole ${name}` : name);

export function readResults(file: string): Results {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { setups: {}, series: {}, parts: {} };
}

export function updateResults(file: string, change: (results: Results) => unknown): void {
  const results = readResults(file);
  change(results);
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(results));
  renameSync(`${file}.${process.pid}`, file);
}
