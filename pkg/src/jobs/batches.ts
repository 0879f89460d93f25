// Batches for an app's embedder, whose limits nobody has told us: so many texts, so many tokens, no such word.

import { MemoryError } from "../error.js";

const MOST_TEXTS = 64;
/** A failure may have had another cause than the size, so after this many full batches a larger one is tried. */
const BATCHES_BEFORE_GROWING = 32;
/** Any working embedder takes this. */
const PROBE = "hello";

type Embed = (texts: string[]) => Promise<Uint8Array>;

/** The embedder hangs, so no smaller batch is tried. */
export class Unanswered extends MemoryError {}

export class Batches {
  #size = MOST_TEXTS;
  #fullBatches = 0;

  /**
   * The vectors of the texts, in pieces. A batch that fails is halved. Without `onRefused`, a single text that fails
   * is an error. With it, a text that the embedder refuses gets zeros, like any that a model cannot read: keywords
   * find it, and it holds up no other.
   */
  async embed(texts: string[], embed: Embed, onRefused?: (error: unknown) => void): Promise<Uint8Array[]> {
    const pieces: Uint8Array[] = [];
    let size = this.#size;
    for (let start = 0; start < texts.length;) {
      const batch = texts.slice(start, start + size);
      try {
        pieces.push(await embed(batch));
        if (batch.length === size && ++this.#fullBatches % BATCHES_BEFORE_GROWING === 0) {
          size = Math.min(size * 2, MOST_TEXTS);
        }
      } catch (error) {
        if (error instanceof Unanswered || (batch.length === 1 && !onRefused)) throw error;
        if (batch.length > 1) {
          [size, this.#fullBatches] = [Math.ceil(batch.length / 2), 0];
          continue;
        }
        pieces.push(await alone(batch, embed, onRefused!));
        size = this.#size;
      }
      start += batch.length;
    }
    this.#size = size;
    return pieces;
  }
}

/** One text has failed. It counts as refused if it fails again between two probes that pass. */
async function alone(text: string[], embed: Embed, onRefused: (error: unknown) => void): Promise<Uint8Array> {
  await embed([PROBE]);
  try {
    return await embed(text);
  } catch (error) {
    if (error instanceof Unanswered) throw error;
    const { length } = await embed([PROBE]);
    onRefused(error);
    return new Uint8Array(length);
  }
}
