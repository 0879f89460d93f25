// How far the indexing of the book has come: first its text is stored, then its vectors are made.
import type { ReadonlySignal } from "@preact/signals";
import { progress } from "../app/memory.ts";
import { words } from "./words.ts";

/** The part of the figure that storing stands for. Vectors take much longer. */
const STORING = 0.1;

export function IndexProgress({ stored }: { stored: ReadonlySignal<number> }) {
  const latest = progress.value;
  const embedding = latest?.stage === "index" && latest.done < latest.total;
  const awaitingModel = latest?.stage === "download" && latest.loaded < latest.total;
  if (stored.value === 1 && !embedding && !awaitingModel) return null;
  const embedded = embedding && stored.value === 1 ? latest.done / latest.total : 0;
  return (
    <span class="reader-indexing" title={words.indexingHint}>
      {words.indexing(Math.floor(100 * (STORING * stored.value + (1 - STORING) * embedded)))}
    </span>
  );
}
