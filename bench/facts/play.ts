// Plays scenarios through the public API, and counts what came of them.

import { type LlmEndpoint, openMemory, type OpenOptions } from "../../pkg/src/node.js";
import { replyWith, taskOf } from "./replies.ts";
import type { Fact, Scenario } from "./scenarios.ts";

export interface Outcome {
  scenario: Scenario;
  /** The facts that were not there before. */
  added: string[];
  caught: boolean;
  wronglyEnded: string[];
  reasons: string[];
}

export interface Setting {
  llm: LlmEndpoint;
  embedder: OpenOptions["embedder"];
  /** More facts to store first. */
  crowd?: Fact[];
}

/** Dates are fixed, so that the same scenario makes the same requests. */
export async function play(scenario: Scenario, { llm, embedder, crowd = [] }: Setting): Promise<Outcome> {
  const { stored, ends, asked, said } = scenario;
  const before = [...crowd, ...stored];
  let isSettingUp = true;
  // The stored facts get their topics from the scenario, so the endpoint is asked only about the news.
  const send: typeof fetch = async (url, init) => {
    if (!isSettingUp) return (llm.fetch ?? fetch)(url, init);
    const linked = taskOf(init?.body).messages?.map(({ n, text }) => ({
      ...before.find((fact) => fact.text === text),
      sources: [n],
    }));
    return replyWith({ facts: linked ?? [], decisions: [] });
  };
  await using memory = await openMemory({ storage: "memory", embedder, llm: { ...llm, fetch: send }, timeZone: "UTC" });
  for (const { text } of before) await memory.remember(text, { at: "2025-01-10T12:00:00Z" });
  await memory.flush();
  isSettingUp = false;

  const news = [...(asked ? [{ role: "assistant" as const, content: asked }] : []), { content: said }];
  await memory.add(news, { conversation: "news", at: "2025-08-14T12:00:00Z" });
  await memory.flush().catch((error) => {
    // A model that gives no usable reply has missed the update. Any other failure ends the run.
    if (error?.code !== "llm_failed") throw error;
  });
  const { items } = await memory.list({ kinds: ["fact"], limit: 10_000 });
  const isGone = ({ text }: Fact) => items.every((item) => item.text !== text);
  return {
    scenario,
    added: items.filter(({ sources }) => sources?.length).map(({ text }) => text),
    caught: ends !== null && isGone(stored[ends]!),
    wronglyEnded: stored.filter((fact, n) => n !== ends && isGone(fact)).map(({ text }) => text),
    reasons: (await memory.refused()).map(({ check, text }) => `${check}: ${text}`),
  };
}

/** Each rate as its count and its total. */
export function tally(outcomes: Outcome[]): Record<"kept" | "applied" | "lost", [number, number]> {
  const sum = (count: (outcome: Outcome) => number | boolean) =>
    outcomes.reduce((total, outcome) => total + Number(count(outcome)), 0);
  const updates = sum(({ scenario }) => scenario.ends !== null);
  return {
    kept: [sum(({ added }) => added.length > 0), outcomes.length],
    applied: [sum(({ caught }) => caught), updates],
    lost: [sum(({ wronglyEnded }) => wronglyEnded.length), sum(({ scenario }) => scenario.stored.length) - updates],
  };
}
