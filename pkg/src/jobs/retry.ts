// When to try something again that keeps failing: after pauses that double.

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

export class Retry {
  #failures = 0;
  /** On the clock of `performance`, which is never set back. */
  #at: number | undefined;

  /** How long until the next try. Absent when none is planned. */
  get inMs(): number | undefined {
    return this.#at === undefined ? undefined : Math.max(0, Math.ceil(this.#at - performance.now()));
  }

  /** Plans the next try, unless one is planned. */
  plan(longestMs = LONGEST_PAUSE_MS): void {
    this.#at ??= performance.now() + Math.min(FIRST_PAUSE_MS * 2 ** this.#failures++, longestMs);
  }

  /** Makes a planned try due. */
  hurry(): void {
    this.#at &&= performance.now();
  }

  /** Whether a try is due. If so, it is no longer planned. */
  take(): boolean {
    const isDue = this.inMs === 0;
    if (isDue) this.#at = undefined;
    return isDue;
  }
}
