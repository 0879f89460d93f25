// What `search` and `context` share.

import type { SearchOptions } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { embedderOf, guardVectors, load, REEMBED, showing } from "./background.js";
import type { Call } from "./command.js";
import { VIEW, viewOf } from "./filters.js";
import { textOf } from "./input.js";
import { unlessInterrupted } from "./interrupt.js";
import { MEMORY, withExisting, withMemory } from "./open.js";
import { present, time, wholeNumber } from "./parse.js";
import { counted } from "./terminal.js";

export const RECALL = {
  limit: { value: "N", short: "n", help: "The most records" },
  ...VIEW,
  now: { value: "TIME", help: 'The time of asking, for words such as "last week"' },
  explain: { help: "With --json, each signal's share in every score" },
  wait: { help: "First make the vectors that are missing" },
  ...REEMBED,
  ...MEMORY,
} as const;

export async function recall<Result>(
  call: Call<typeof RECALL>,
  ask: (memory: Memory, query: string, options: SearchOptions) => Promise<Result>,
): Promise<Result> {
  const { positionals, values } = call;
  const limit = wholeNumber("limit", values.limit);
  const options = { ...viewOf(values), ...present({ limit, now: time("now", values.now), explain: values.explain }) };
  const embedder = embedderOf(values);
  const query = await textOf(positionals, "a question");
  if (!embedder) return withExisting(values, (memory) => ask(memory, query, options));

  const { model } = await withExisting(values, (memory) => memory.stats());
  await guardVectors(model, values, call);
  // A memory would not wait for a download, and so would answer differently the first time.
  await load(embedder, call);
  const waits = values.wait || values.reembed;
  const answer = async (memory: Memory) => {
    if (waits) await unlessInterrupted(memory.idle());
    return ask(memory, query, options);
  };
  return withMemory(values, answer, { embedder, onProgress: waits ? showing(call) : undefined });
}

export function caveats(found: number, { confidence, pending }: { confidence: number; pending: number }): string[] {
  return [
    found === 0 && "Nothing was found.",
    found > 0 && confidence < 0.5 && `The memory may hold no answer: the confidence is ${confidence.toFixed(2)}.`,
    pending > 0 && `Only keywords could find ${counted(pending, "record")}. --wait makes the missing vectors first.`,
  ].filter((note) => note !== false);
}
