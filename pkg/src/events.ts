// What a memory tells its app, and the listeners that hear it. They stay in the app's thread.

import { invalid } from "./checks.js";
import { MemoryError } from "./error.js";
import type { PlainError } from "./error.js";
import type { ImportProgress } from "./import/types.js";
import type { ModelProgress } from "./model/embedder.js";

/** `done` of `total` messages and facts have their vectors. */
export interface IndexProgress {
  stage: "index";
  done: number;
  total: number;
}

/** The LLM has dealt with `done` of `total` records. The total grows as messages yield facts to decide. */
export interface FactsProgress {
  stage: "facts";
  done: number;
  total: number;
}

export type Progress = ModelProgress | IndexProgress | FactsProgress | ImportProgress;

/**
 * Records may have changed, so read them again. The cause is a `method` of this memory, its LLM work or
 * consolidation, another tab, process or handle, or another device.
 */
export type MemoryChange = ({ origin: "call"; method: string } | { origin: "background" | "elsewhere" | "sync" }) & {
  /** The records that were added, changed or erased. Absent when any may have been. */
  ids?: string[];
};

export interface SyncStatus {
  state: "syncing" | "synced" | "offline" | "failed";
  /** How many changes the relay may lack. */
  unsent: number;
  /** How many changes from other devices cannot be applied yet, because the relay lacks what they rest on. */
  waiting?: number;
  /** When this memory and the relay last agreed, since it was opened. */
  syncedAt?: string;
  /** Why it is "offline" or has "failed". It keeps trying. */
  error?: PlainError;
}

/** What each event's listener is given. */
export interface MemoryEvents {
  change: MemoryChange;
  progress: Progress;
  sync: SyncStatus;
  error: MemoryError;
}

export type Listener<Type extends keyof MemoryEvents> = (event: MemoryEvents[Type]) => unknown;

/** An event as plain data, which can cross from a worker. */
export type Notice =
  | { type: "change"; event: MemoryChange }
  | { type: "progress"; event: Progress }
  | { type: "sync"; event: SyncStatus }
  | { type: "error"; event: PlainError };

/** An app knows the commands of the middleware and the tools by the method that does the same. */
const METHOD_OF: Record<string, string> = { storeExchange: "add", editFile: "editBlock" };

/** For a commit that changed only what is not a record, such as the queue of LLM work. */
export const NO_RECORDS = '{"ids":[]}';

export const changeBy = (op: string, records?: { ids?: string[] }): Notice => ({
  type: "change",
  event: { origin: "call", method: METHOD_OF[op] ?? op, ...records },
});

/** `records` is the engine's JSON. */
export const changeFrom = (origin: "background" | "elsewhere" | "sync", records: string): Notice => ({
  type: "change",
  event: { origin, ...JSON.parse(records) },
});

export class Listeners {
  readonly #sets = new Map(["change", "progress", "sync", "error"].map((type) => [type, new Set<Listener<never>>()]));

  add<Type extends keyof MemoryEvents>(type: Type, listener: Listener<Type>): void {
    this.#setFor(type, listener).add(listener);
  }

  remove<Type extends keyof MemoryEvents>(type: Type, listener: Listener<Type>): void {
    this.#setFor(type, listener).delete(listener);
  }

  tell(notice: Notice): void {
    const event = notice.type === "error" ? new MemoryError(notice.event.code, notice.event.message) : notice.event;
    const listeners = this.#sets.get(notice.type)!;
    // A copy, so that a listener that adds listeners cannot keep this loop going.
    for (const listener of Array.from(listeners)) {
      if (listeners.has(listener)) void hear(listener, event as never);
    }
  }

  #setFor(type: unknown, listener: unknown): Set<Listener<never>> {
    const listeners = this.#sets.get(type as string);
    if (!listeners) invalid('The event must be "change", "progress", "sync" or "error".');
    if (typeof listener !== "function") invalid("The listener must be a function.");
    return listeners;
  }
}

/** A listener that throws or rejects is the app's trouble. It is logged, and stops nothing. */
async function hear(listener: Listener<never>, event: never): Promise<void> {
  try {
    await listener(event);
  } catch (thrown) {
    console.error("A listener of a purrsist memory failed:", thrown);
  }
}
