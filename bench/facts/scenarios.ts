// Things that change in a life, each with facts that must survive the change. All are model-labelled.

import { readdirSync, readFileSync } from "node:fs";

export interface Fact {
  text: string;
  quote?: string;
  topic?: string;
}

export interface Scenario {
  language: string;
  stored: Fact[];
  /** Which of them the news ends. The others are bystanders: near misses, and an unrelated fact. */
  ends: number | null;
  /** The assistant's message before the news. */
  asked?: string;
  said: string;
  /** What a good model draws from it. */
  fact: Fact;
}

/** `plain` has tidy wording and no quotes. `held-out` was written after the checks, with no sight of them. */
export const SETS = ["plain", "tuning", "held-out"];

export function readScenarios(set: string): Scenario[] {
  const folder = new URL(`scenarios/${set}/`, import.meta.url);
  return readdirSync(folder)
    .toSorted()
    .flatMap((file) => {
      const lines = readFileSync(new URL(file, folder), "utf8").trim().split("\n");
      return lines.map((line) => ({ language: file.replace(".jsonl", ""), ...JSON.parse(line) }));
    });
}

/** Facts for a memory that is not nearly empty: the bystanders of the other scenarios in a language. */
export function crowdFor(scenario: Scenario, all: Scenario[]): Fact[] {
  const others = all.filter((other) => other !== scenario && other.language === scenario.language);
  const facts = others.flatMap(({ stored, ends }) => stored.filter((_, n) => n !== ends));
  const own = new Set([...scenario.stored, scenario.fact].map(({ text }) => text));
  return [...new Map(facts.map((fact) => [fact.text, fact])).values()].filter(({ text }) => !own.has(text));
}
