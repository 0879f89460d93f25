// How far the cat has read. One position decides both what it may draw on and which turns of the chat are shown.
//
// It is the end of the open page, unless a conversation holds it further on. Say something on page 9 and turn back to
// page 8, and the cat is still on 9. Turn back to 7, or jump by the contents, and it comes along.

import type { Place } from "../books/book.ts";

/** What brought the reader to a page. A page that only reflows has no move. */
export type Move = "open" | "turn" | "jump" | "link" | "glance";

interface Span {
  start: number;
  end: number;
}

/** A link or a mark may lie at the back of the book. Only reading on from there takes the cat along. */
const TURNS_AFTER_LEAP = 3;

export class Horizon {
  #held: number;
  #page: Span | undefined;
  /** How many more pages may be turned back before the hold ends. */
  #slack = 1;
  #turnsOwed: number;

  constructor({ held = 0, turnsOwed = 0 }: Pick<Place, "held" | "turnsOwed"> = {}) {
    this.#held = held;
    this.#turnsOwed = turnsOwed;
  }

  /** What is kept with the place. */
  get state(): Pick<Place, "held" | "turnsOwed"> {
    return { held: this.#held, turnsOwed: Math.max(0, this.#turnsOwed) };
  }

  get position(): number {
    return Math.max(this.#held, this.#turnsOwed > 0 ? 0 : (this.#page?.end ?? 0));
  }

  /** Keeps the cat where it is, or takes it on to a position. */
  hold(position = 0): void {
    this.#held = Math.max(this.position, position);
    this.#slack = 1;
  }

  arrive(page: Span, move: Move | undefined): void {
    const left = this.#page;
    if (move === "jump") this.#held = this.#turnsOwed = 0;
    if (move === "link" || move === "glance") {
      const leaps = left !== undefined && page.start > this.position;
      if (leaps || move === "glance") this.#held = this.position;
      if (move === "glance" && !leaps) this.#slack = Infinity;
      this.#turnsOwed = leaps ? TURNS_AFTER_LEAP : 0;
    }
    if (move === "turn" && left && page.start > left.start) {
      this.#turnsOwed--;
      this.#slack = page.end >= this.#held ? 1 : this.#slack + 1;
    }
    if (move === "turn" && left && page.start < left.start && left.start < this.#held && --this.#slack < 0)
      this.#held = 0;
    this.#page = page;
  }
}
