// Many users' memories in one process: those in use and those used lately stay open, up to a bound.

import { fields, invalid } from "./checks.js";
import { MemoryError } from "./error.js";
import { type CloseOptions, type Memory, parseAbort } from "./memory.js";
import { parseUser } from "./user.js";

export interface KeepOpenOptions {
  /** The most memories that are open at once. Default: 100. */
  max?: number | undefined;
}

export interface OpenMemories {
  /** Lends the user's memory until `work` has ended. Do not close it, and do not keep it. */
  use<Result>(user: string, work: (memory: Memory) => Result | Promise<Result>): Promise<Result>;
  /** Waits for the work under way, and closes every memory. */
  close(options?: CloseOptions): Promise<void>;
}

/** Keeps memories open between a server's requests. `open` is called for a user whose memory is not open. */
export function keepOpen(open: (user: string) => Promise<Memory>, options?: KeepOpenOptions): OpenMemories {
  if (typeof open !== "function") invalid("keepOpen needs a function, such as (user) => openMemory({ user }).");
  const { max = 100 } = fields(options, "options", ["max"]);
  if (typeof max !== "number" || !Number.isInteger(max) || max < 1) invalid("max must be a whole number from 1.");
  const shelf = new Shelf(open, max);
  return { use: (user, work) => shelf.use(user, work), close: (closing) => shelf.close(closing) };
}

/** A place for one open memory. */
interface Slot {
  memory: Promise<Memory | undefined>;
  borrowers: number;
}

class Shelf {
  readonly #open: (user: string) => Promise<Memory>;
  readonly #max: number;
  /** By user. The one that was used longest ago comes first. */
  readonly #slots = new Map<string, Slot>();
  /** Those who wait for a slot, in the order of asking. */
  readonly #waiting = new Set<{ user: string; admit(slot: Slot): void }>();
  readonly #uses = new Set<Promise<unknown>>();
  /** The memories that were closed last, the oldest first. Some may still be finishing a call of the LLM. */
  readonly #closed: Memory[] = [];
  #closing = false;

  constructor(open: (user: string) => Promise<Memory>, max: number) {
    this.#open = open;
    this.#max = max;
  }

  async use<Result>(user: string, work: (memory: Memory) => Result | Promise<Result>): Promise<Result> {
    if (this.#closing) throw new MemoryError("closed", "These memories are closed. Call keepOpen again.");
    if (typeof work !== "function") invalid("use takes a user, and a function that is given their memory.");
    const result = this.#lend(parseUser(user), work);
    this.#uses.add(result);
    return result.finally(() => this.#uses.delete(result));
  }

  async close(options?: CloseOptions): Promise<void> {
    const abort = parseAbort(options);
    this.#closing = true;
    await Promise.allSettled(this.#uses);
    const memories = await Promise.all([...this.#slots.values()].map((slot) => slot.memory));
    await Promise.all([...memories, ...this.#closed].map(async (memory) => memory?.close({ abort })));
  }

  async #lend<Result>(user: string, work: (memory: Memory) => Result | Promise<Result>): Promise<Result> {
    const slot = this.#take(user) ?? (await new Promise<Slot>((admit) => this.#waiting.add({ user, admit })));
    try {
      const memory = slot.memory.then(async (kept) =>
        kept && (await this.#stillWorks(kept)) ? kept : this.#open(user),
      );
      slot.memory = memory.catch(() => undefined);
      return await work(await memory);
    } finally {
      if (--slot.borrowers === 0) this.#admitWaiting();
    }
  }

  #admitWaiting(): void {
    for (const waiter of this.#waiting) {
      const slot = this.#take(waiter.user);
      if (!slot) return;
      this.#waiting.delete(waiter);
      waiter.admit(slot);
    }
  }

  /** The user's slot, or a new one, or that of the user who has been away longest. None if all are in use. */
  #take(user: string): Slot | undefined {
    const slot = this.#slots.get(user) ?? this.#vacancy();
    if (!slot) return undefined;
    this.#slots.delete(user);
    this.#slots.set(user, slot);
    slot.borrowers++;
    return slot;
  }

  #vacancy(): Slot | undefined {
    if (this.#slots.size < this.#max) return { memory: Promise.resolve(undefined), borrowers: 0 };
    for (const [user, { memory, borrowers }] of this.#slots) {
      if (borrowers > 0) continue;
      this.#slots.delete(user);
      return { memory: memory.then((old) => this.#discard(old)), borrowers };
    }
    return undefined;
  }

  /** A memory ends when its user is deleted or its file is replaced, and must then be opened again. */
  async #stillWorks(memory: Memory): Promise<boolean> {
    const code = await memory.get("-").then(
      () => "",
      (error: MemoryError) => error.code,
    );
    const hasEnded = ["user_deleted", "closed", "storage_failed"].includes(code);
    if (hasEnded) await this.#discard(memory);
    return !hasEnded;
  }

  /**
   * The next user does not wait for this one's last work, and hears of no failure to close: each write was durable
   * when it resolved. At most `max` memories are left to finish their work.
   */
  async #discard(memory: Memory | undefined): Promise<undefined> {
    if (!memory) return;
    memory.close().catch(() => {});
    if (this.#closed.push(memory) > this.#max)
      await this.#closed
        .shift()!
        .close({ abort: true })
        .catch(() => {});
  }
}
