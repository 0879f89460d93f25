// The library's `add`. It waits for what purrsist does in the background, and reports what came of it.

import { MemoryError } from "../../error.js";
import type { Item, ListOptions, MessageInput, Stats } from "../../generated/types.js";
import type { Memory } from "../../memory.js";
import type { AddRequest } from "../requests.js";
import { VERBATIM } from "./options.js";

export interface Added {
  added: Item[];
  ended: Item[];
}

export async function addVerbatim(memory: Memory, { messages, options }: AddRequest): Promise<Added> {
  const kept = (messages as MessageInput[]).filter(({ role }) => role !== "system" && role !== "developer");
  if (kept.length === 0) return { added: [], ended: [] };
  const metadata = { ...options.metadata, [VERBATIM]: true };
  const { ids } = await memory.add(kept, { ...options, metadata, infer: false });
  await orForget(memory, ids, () => memory.idle());
  return { added: await everything(memory, { filter: { id: ids } }), ended: [] };
}

export async function addInferred(memory: Memory, { messages, options }: AddRequest): Promise<Added> {
  const [before, at] = [await memory.stats(), Date.now()];
  const metadata = { ...options.metadata, [VERBATIM]: false };
  const { ids } = await memory.add(messages, { ...options, metadata, at });
  const after = await orForget(memory, ids, async () => {
    await memory.flush();
    const stats = await memory.stats();
    const lost = stats.failed > before.failed ? (await memory.failed()).at(-1) : undefined;
    if (lost) throw new MemoryError(lost.error.code, lost.error.message);
    return stats;
  });
  // A fact that was only said again has an older first source.
  const stated = await everything(memory, { kinds: ["fact"], filter: { at } });
  const sources = new Set(ids);
  return {
    added: stated.filter((fact) => sources.has(fact.sources?.[0] ?? "")),
    ended: after.endedFacts > before.endedFacts ? await endedSince(memory, before, stated, sources) : [],
  };
}

/** Mem0 stores nothing when its LLM or embedder fails, so callers try again. */
async function orForget<Result>(memory: Memory, ids: string[], work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    await memory.forget({ id: ids });
    throw error;
  }
}

async function endedSince(memory: Memory, { revision }: Stats, stated: Item[], sources: Set<string>): Promise<Item[]> {
  const successors = new Set(stated.map(({ id }) => id));
  const ended = [];
  for (const fact of await everything(memory, { kinds: ["fact"], ended: true })) {
    if (!fact.ending || sources.has(fact.sources?.[0] ?? "")) continue;
    if (fact.supersededBy && !successors.has(fact.supersededBy)) continue;
    if ((await memory.history(fact.id)).some((entry) => entry.revision > revision)) ended.push(fact);
  }
  return ended;
}

export async function everything(memory: Memory, options: ListOptions): Promise<Item[]> {
  const found: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await memory.list({ ...options, allScopes: true, limit: 1000, cursor });
    found.push(...page.items);
    ({ cursor } = page);
  } while (cursor);
  return found;
}
