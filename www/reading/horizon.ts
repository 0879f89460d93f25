// How far the cat has read. One position decides both what it may draw on and which turns of the chat are shown.
//
// It is the end of the open page, unless a conversation holds it further on. Say something on page 9 and turn back to
// page 8, and the cat is still on 9. Turn back to 7, or jump by the contents, and it comes along.

/** What brought the reader to a page. A page that only reflows has no move. */
export type Move = "open" | "turn" | "jump" | "link" | "glance";

interface Span {
  start: number;
  end: number;
}

/** A link often leads to a note at the back of the book. Only reading on from there makes that the reader's place. */
const TURNS_AFTER_LINK = 3;

export class Horizon {
  held: number;
  #page: Span | undefined;
  /** How many more pages may be turned back before the hold ends. */
  #slack = 1;
  #turnsOwed = 0;

  constructor(held = 0) {
    this.held = held;
  }

  get position(): number {
    return Math.max(this.held, this.#turnsOwed > 0 ? 0 : (this.#page?.end ?? 0));
  }

  /** Keeps the cat where it is, or takes it on to a position. */
  hold(position = 0): void {
    this.held = Math.max(this.position, position);
    this.#slack = 1;
  }

  arrive(page: Span, move: Move | undefined): void {
    const left = this.#page;
    if (move === "jump") this.held = this.#turnsOwed = 0;
    if (move === "link" || move === "glance") {
      this.held = this.position;
      this.#slack = Infinity;
      this.#turnsOwed = move === "link" && page.start > this.held ? TURNS_AFTER_LINK : 0;
    }
    if (move === "turn" && left && page.start > left.start) {
      this.#turnsOwed--;
      this.#slack = page.end >= this.held ? 1 : this.#slack + 1;
    }
    if (move === "turn" && left && page.start < left.start && left.start < this.held && --this.#slack < 0)
      this.held = 0;
    this.#page = page;
  }
}
