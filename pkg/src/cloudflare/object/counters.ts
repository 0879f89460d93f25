// What one user has spent of each allowance, such as requests in a minute or tokens in a day.

import type { State } from "./state.js";

export interface Allowance {
  limit: number;
  windowMs: number;
  /** To settle an earlier spending: its `window`. Once that has ended, nothing is given back. */
  window?: number | undefined;
}

export interface Spent {
  allowed: boolean;
  remaining: number;
  /** Until the window ends. */
  retryAfterMs: number;
  window: number;
}

interface Count {
  used: number;
  until: number;
}

const PREFIX = "counter:";
/** A window up to this long is stored only at each tenth of its limit, so an ordinary request writes no row. */
const SHORT_MS = 60_000;

type Kv = State["storage"]["kv"];

export class Counters {
  readonly #kv: Pick<Kv, "get" | "put">;
  readonly #counts = new Map<string, Count>();

  constructor(kv: Pick<Kv, "get" | "put">) {
    this.#kv = kv;
  }

  spend(name: string, amount: number, { limit, windowMs, window }: Allowance): Spent {
    const [key, now] = [PREFIX + name, Date.now()];
    const last = this.#counts.get(key) ?? this.#kv.get<Count>(key);
    const { used: before, until } = last && last.until > now ? last : { used: 0, until: now + windowMs };
    const allowed = amount <= 0 || before + amount <= limit;
    const late = amount < 0 && window !== undefined && window !== until;
    const used = allowed && !late ? Math.max(0, before + amount) : before;
    if (used !== before) {
      this.#counts.set(key, { used, until });
      const tenths = (count: number) => Math.floor((count * 10) / limit);
      if (windowMs > SHORT_MS || tenths(used) !== tenths(before)) this.#kv.put(key, { used, until });
    }
    return { allowed, remaining: Math.max(0, limit - used), retryAfterMs: until - now, window: until };
  }
}

/** Keeps the running windows through `wipe`, or erasing oneself would renew every allowance. */
export async function keepingCounters(kv: Kv, wipe: () => Promise<void>): Promise<void> {
  const running = [...kv.list<Count>({ prefix: PREFIX })].filter(([, { until }]) => until > Date.now());
  await wipe();
  for (const [key, count] of running) kv.put(key, count);
}
