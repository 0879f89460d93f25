// Reads for a screen, which the inspector and the React hooks share.

import type { Item, ListOptions } from "./generated/types.js";
import type { Memory } from "./memory.js";

/** An import is a burst of changes, and each read would hold it up. */
const REST_MS = 150;
const PAGE = 500;

export type Outcome<Data> = { data: Data; error?: undefined } | { data?: undefined; error: Error };

export interface Follower {
  /** Reads again, after the read that is under way if there is one. */
  refresh(this: void): void;
  stop(this: void): void;
}

/** Reads now, and again when the records change or have all got their vectors. */
export function follow<Data>(memory: Memory, read: () => Promise<Data>, tell: (now: Outcome<Data>) => void): Follower {
  const state = { isStopped: false, isStale: false, isReading: false };
  async function refresh(): Promise<void> {
    state.isStale = true;
    if (state.isReading) return;
    state.isReading = true;
    while (state.isStale && !state.isStopped) {
      state.isStale = false;
      const outcome = await Promise.resolve()
        .then(read)
        .then(
          (data) => ({ data }),
          (error: Error) => ({ error }),
        );
      if (!state.isStopped) tell(outcome);
      if (state.isStale) await new Promise((resolve) => setTimeout(resolve, REST_MS));
    }
    state.isReading = false;
  }
  const listeners = [
    memory.on("change", refresh),
    memory.on("progress", (event) => event.stage === "index" && event.done === event.total && refresh()),
  ];
  void refresh();
  return {
    refresh: () => void refresh(),
    stop() {
      state.isStopped = true;
      for (const off of listeners) off();
    },
  };
}

/** The first `count` records, however short a server makes its pages, and whether there are more. */
export async function listUpTo(
  memory: Memory,
  count: number,
  options: ListOptions,
): Promise<{ items: Item[]; hasMore: boolean }> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await memory.list({ ...options, limit: Math.min(count - items.length, PAGE), cursor });
    items.push(...page.items);
    cursor = page.cursor;
  } while (cursor && items.length < count);
  return { items, hasMore: cursor !== undefined };
}
