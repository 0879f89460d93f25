// Turns the size of a backlog into progress that never goes backwards.

export class Tally {
  /** Since the backlog was last empty. */
  #count = { done: 0, total: 0 };
  readonly #report: (count: { done: number; total: number }) => void;

  constructor(report: (count: { done: number; total: number }) => void) {
    this.#report = report;
  }

  note(pending: number): void {
    const total = Math.max(this.#count.total, this.#count.done + pending);
    const done = total - pending;
    if (total > 0) this.#report({ done, total });
    this.#count = pending > 0 ? { done, total } : { done: 0, total: 0 };
  }
}
