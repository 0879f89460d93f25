// Batches for an app's embedder, whose limits nobody has told us: so many texts, so many tokens, no such word.

import { MemoryError } from "../error.js";

const MOST_TEXTS = 64;
/** A failure may have had another cause than the size, so after this many full batches a larger one is tried. */
const BATCHES_BEFORE_GROWING = 32;
/** After this many single texts have failed in a row, the embedder itself is taken to be failing. */
const FAILURES_IN_A_ROW = 3;

type Embed = (texts: string[]) => Promise<Uint8Array>;

/** The embedder hangs, so no smaller batch is tried. */
export class Unanswered extends MemoryError {}

export interface Embedded {
  /** The vectors that were made, in the order of their texts. */
  pieces: Uint8Array[];
  /** The positions of the texts that failed when they were sent alone, and the last such failure. */
  refused: number[];
  error?: unknown;
  /** The texts after the last refused one were not tried. */
  gaveUp: boolean;
}

export class Batches {
  #size = MOST_TEXTS;
  #fullBatches = 0;

  /** A batch that fails is halved, down to single texts. */
  async embed(texts: string[], embed: Embed, mostInARow = FAILURES_IN_A_ROW): Promise<Embedded> {
    const done: Embedded = { pieces: [], refused: [], gaveUp: false };
    let [size, inARow] = [this.#size, 0];
    for (let start = 0; start < texts.length && !done.gaveUp;) {
      const batch = texts.slice(start, start + size);
      try {
        done.pieces.push(await embed(batch));
        // The batches were halved to find one text, so their size was not the trouble.
        if (inARow > 0) [size, inARow] = [this.#size, 0];
        if (batch.length === size && ++this.#fullBatches % BATCHES_BEFORE_GROWING === 0) {
          size = Math.min(size * 2, MOST_TEXTS);
        }
      } catch (error) {
        if (error instanceof Unanswered) throw error;
        if (batch.length > 1) {
          [size, this.#fullBatches] = [Math.ceil(batch.length / 2), 0];
          continue;
        }
        done.refused.push(start);
        [done.error, done.gaveUp] = [error, ++inARow === mostInARow];
      }
      start += batch.length;
    }
    if (inARow === 0) this.#size = size;
    return done;
  }
}
