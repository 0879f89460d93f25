// How far the indexing of the book has come: first its text is stored, then its vectors are made.
import type { ReadonlySignal } from "@preact/signals";
import { reading as words } from "../languages/words.ts";
import { caughtUp, modelState } from "../model/state.ts";

/** The part of the figure that storing stands for. Vectors take much longer. */
const STORING = 0.1;

export function IndexProgress({ stored }: { stored: ReadonlySignal<number> }) {
  const state = modelState.value;
  if (stored.value === 1 && caughtUp.value) return null;
  const embedded = state.stage === "indexing" && stored.value === 1 ? state.share : 0;
  return (
    <span class="reader-indexing" title={words.indexingHint}>
      {words.indexing(Math.floor(100 * (STORING * stored.value + (1 - STORING) * embedded)))}
    </span>
  );
}
