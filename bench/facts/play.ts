// Plays one scenario against a memory, through the public API.

import type { Memory } from "../../pkg/src/node.js";
import type { Scenario } from "./scenarios.ts";

export interface Outcome {
  caught: boolean;
  wronglyRetired: string[];
  /** The current facts that were not there before. */
  added: string[];
}

/** Dates are fixed, so that the same scenario makes the same requests. */
export async function tell(memory: Memory, said: string): Promise<void> {
  await memory.add(said, { conversation: "news", at: "2025-08-14T12:00:00Z" });
  await memory.flush().catch((error) => {
    // A model that gives no usable reply has missed the update. Any other failure ends the run.
    if (error?.code !== "llm_failed") throw error;
  });
}

export async function play(memory: Memory, { old, said, bystanders }: Scenario): Promise<Outcome> {
  // Sorted, so that the order of storing does not give the answer away.
  const stored = [old, ...bystanders].toSorted();
  for (const text of stored) await memory.remember(text, { at: "2025-01-10T12:00:00Z" });
  await tell(memory, said);
  const current = (await memory.list({ kinds: ["fact"] })).items.map((item) => item.text);
  return {
    caught: !current.includes(old),
    wronglyRetired: bystanders.filter((text) => !current.includes(text)),
    added: current.filter((text) => !stored.includes(text)),
  };
}
