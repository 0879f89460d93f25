// The loop of one lane: take a turn, then rest for as long as the turn said, or until woken.

import { toMemoryError } from "../error.js";
import type { MemoryError } from "../error.js";
import { closedError, later } from "./waiting.js";

export type Turn =
  | { status: "worked" }
  | { status: "idle" }
  | { status: "wait"; ms: number }
  | { status: "blocked"; error: MemoryError; ms?: number | null | undefined };

/** A burst of writes wakes the lane once, and does not queue behind its work. */
const GATHER_MS = 25;
const FIRST_BACKOFF_MS = 1000;
const LAST_BACKOFF_MS = 60_000;

interface Waiter {
  resolve(): void;
  reject(error: MemoryError): void;
}

export class Lane {
  /** Resolves once the signal has aborted and the last turn has ended. */
  readonly stopped: Promise<void>;
  readonly #turn: (awaited: boolean) => Promise<Turn>;
  readonly #onError: (error: MemoryError) => void;
  readonly #signal: AbortSignal;
  readonly #waiters = new Set<Waiter>();
  #woken = false;
  /** Ends the present rest. A rest that `sleeps` ends at a wake too. */
  #rest: { end(): void; sleeps: boolean } | undefined;

  /** A turn that throws is tried again after a pause that grows, or when someone drains the lane. */
  constructor(turn: (awaited: boolean) => Promise<Turn>, onError: (error: MemoryError) => void, signal: AbortSignal) {
    this.#onError = onError;
    this.#turn = turn;
    this.#signal = signal;
    signal.addEventListener("abort", () => this.#rest?.end());
    this.stopped = this.#loop();
  }

  /** There may be new work. */
  wake(): void {
    this.#woken = true;
    if (this.#rest?.sleeps) this.#rest.end();
  }

  /** Resolves when the lane has nothing left to do, and rejects when it cannot go on. */
  drain(): Promise<void> {
    if (this.#signal.aborted) return Promise.reject(closedError());
    return new Promise((resolve, reject) => {
      this.#waiters.add({ resolve, reject });
      this.#rest?.end();
    });
  }

  async #loop(): Promise<void> {
    let backoff = FIRST_BACKOFF_MS;
    await this.#pause(GATHER_MS);
    while (!this.#signal.aborted) {
      // A turn speaks only for those who were waiting when it began.
      const waiters = [...this.#waiters];
      this.#woken = false;
      try {
        const turn = await this.#turn(waiters.length > 0);
        backoff = FIRST_BACKOFF_MS;
        if (turn.status === "idle" || turn.status === "blocked") {
          this.#settle(waiters, turn.status === "blocked" ? turn.error : undefined);
        }
        await this.#restAfter(turn);
      } catch (thrown) {
        if (this.#signal.aborted) break;
        const error = toMemoryError(thrown, "internal", "Background work failed");
        this.#settle(waiters, error);
        await this.#pause(backoff);
        backoff = Math.min(backoff * 2, LAST_BACKOFF_MS);
      }
    }
    this.#settle([...this.#waiters], closedError());
  }

  async #restAfter(turn: Turn): Promise<void> {
    // Resting on a timer, however briefly, lets a Node process that nobody is waiting on exit between jobs.
    if (turn.status === "worked") return this.#pause(0);
    const ms = turn.status === "idle" ? undefined : (turn.ms ?? undefined);
    if (this.#waiters.size > 0) {
      if (turn.status === "wait" && !this.#woken) await this.#sleep(turn.ms, true);
      return;
    }
    if (!this.#woken) await this.#sleep(ms, true);
    await this.#pause(GATHER_MS);
  }

  /** A rest that only a waiter cuts short. */
  async #pause(ms: number): Promise<void> {
    if (this.#waiters.size === 0) await this.#sleep(ms, false);
  }

  async #sleep(ms: number | undefined, sleeps: boolean): Promise<void> {
    if (this.#signal.aborted) return;
    let cancel: (() => void) | undefined;
    await new Promise<void>((end) => {
      this.#rest = { end, sleeps };
      if (ms !== undefined) cancel = later(ms, end);
    });
    this.#rest = undefined;
    cancel?.();
  }

  #settle(waiters: Waiter[], error: MemoryError | undefined): void {
    if (error) this.#onError(error);
    for (const waiter of waiters) {
      this.#waiters.delete(waiter);
      if (error) waiter.reject(error);
      else waiter.resolve();
    }
  }
}
