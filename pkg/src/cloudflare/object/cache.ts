// The memories that are open in this isolate, capped by their size.
//
// All engines share one linear memory. It never shrinks, but what one engine frees the next one takes, so its
// length is the most that was ever held at once. Hence room is made before a memory is read, not after.

import { MemoryError } from "../../error.js";
import { pause } from "./pause.js";

/** All open memories together may take this much more than the largest that is allowed. */
export const SPARE_BYTES = 2_000_000;
/** What an open memory costs outside the engine. It also bounds their number. */
const OVERHEAD_BYTES = 64_000;
/** How long a caller waits for room before others must make way, and before giving up. */
const POLITE_MS = 250;
const PATIENCE_MS = 20_000;
/** The runtime can reset an object in the middle of a call, which then never lets go. */
const ABANDONED_MS = 15 * 60_000;

export interface Cached {
  bytes: number;
  freed: boolean;
  free(): void;
}

export interface Need<Memory> {
  /** Stands for one instance of one object. */
  owner: symbol;
  /** The memory's size when it was last open. */
  bytes: number;
  /** How much this use may add. */
  growth: number;
  /** What all open memories may take together. */
  room: number;
  by: "callers" | "jobs";
  open(): Memory;
}

interface Entry extends Record<Need<never>["by"], number> {
  memory: Cached;
  /** The size that it may reach while it is in use. */
  promised: number;
  usedAt: number;
}

/** The least recently used comes first. */
const entries = new Map<symbol, Entry>();

/** The caller who has waited longest. Nobody passes them, or small memories would keep a large one out for ever. */
let first: { since: number } | undefined;

const weight = (entry: Entry) => Math.max(entry.memory.bytes, entry.promised) + OVERHEAD_BYTES;

/** Lends the owner's memory to `use`, once there is room for it. */
export async function withMemory<Memory extends Cached, Result>(
  need: Need<Memory>,
  use: (memory: Memory) => Promise<Result>,
): Promise<Result> {
  const { owner, by } = need;
  const me = { since: Date.now() };
  try {
    for (;;) {
      const waited = Date.now() - me.since;
      const urgent = by === "callers" && waited > POLITE_MS;
      if (first && Date.now() - first.since > PATIENCE_MS) first = undefined;
      if (urgent && me.since < (first?.since ?? Infinity)) first = me;
      if ((first ?? me) === me && makeRoom(need, urgent)) break;
      if (waited > PATIENCE_MS) {
        throw new MemoryError("storage_busy", "Too many large memories are in use at once. Try again.");
      }
      await pause(by === "callers" ? 10 : 200);
    }
  } finally {
    if (first === me) first = undefined;
  }
  const promised = sizeFor(need);
  const entry = entries.get(owner) ?? { memory: need.open(), callers: 0, jobs: 0 };
  const held = Object.assign(entry, { promised, usedAt: Date.now() });
  entries.delete(owner);
  entries.set(owner, held);
  held[by] += 1;
  try {
    return await use(held.memory as Memory);
  } finally {
    held[by] -= 1;
    if (held.callers + held.jobs === 0) held.promised = 0;
  }
}

export function evict(owner: symbol): void {
  entries.get(owner)?.memory.free();
  entries.delete(owner);
}

function sizeFor({ owner, bytes, growth }: Need<Cached>): number {
  const entry = entries.get(owner);
  return Math.max((entry?.memory.bytes || bytes) + growth, entry?.promised ?? 0, bytes);
}

/** Evicts nothing unless that is enough. A memory that is larger than the cache is let in alone. */
function makeRoom(need: Need<Cached>, overJobs: boolean): boolean {
  for (const [owner, { memory }] of entries) if (memory.freed) entries.delete(owner);
  const others = [...entries].filter(([owner]) => owner !== need.owner);
  const total = others.reduce((sum, [, entry]) => sum + weight(entry), 0);
  let excess = Math.min(total, total + sizeFor(need) + OVERHEAD_BYTES - need.room);
  if (excess <= 0) return true;

  const now = Date.now();
  const unused = ([, it]: [symbol, Entry]) => it.callers + it.jobs === 0 || now - it.usedAt > ABANDONED_MS;
  const working = others.filter((other) => overJobs && !unused(other) && other[1].callers === 0);
  const leaving: symbol[] = [];
  for (const [owner, entry] of [...others.filter(unused), ...working]) {
    leaving.push(owner);
    if ((excess -= weight(entry)) > 0) continue;
    leaving.forEach(evict);
    return true;
  }
  return false;
}
