// Finds an earlier thought of the reader's that fits the page. Silence is better than a poor match.
import type { Filter, Item } from "purrsist";
import { getMemory } from "../app/memory.ts";
import type { Reading } from "../app/state.ts";
import { OWN_WORDS } from "./quoting.ts";

/** In characters. One vector for a whole page blurs what any part of it is about. */
const STRETCH = 250;
const MOST_STRETCHES = 12;
/**
 * The least confidence, and the least cosine of the thought itself. Set by eye, not fitted, on the first story with
 * fifteen sample thoughts: about one stretch in five passes, once on a shared name alone.
 */
const FITS = 0.4;

const THOUGHTS: Filter = { ...OWN_WORDS, metadata: { type: { in: ["note", "chat"] } } };

/** Each is offered once a visit. */
const offered = new Set<string>();

function stretchesOf(text: string): string[] {
  const stretches = [""];
  for (const sentence of text.split(/(?<=[.!?]["”’]?\s|[。！？])/u)) {
    if (stretches.at(-1)!.length >= STRETCH) stretches.push("");
    stretches[stretches.length - 1] += sentence;
  }
  return stretches.filter((stretch) => stretch.trim()).slice(0, MOST_STRETCHES);
}

/** Gives up as soon as it is no longer `wanted`. */
export async function findEcho(page: Reading, wanted: () => boolean): Promise<Item | undefined> {
  const memory = await getMemory();
  // What was said on this very page is no news.
  const upTo = { document: page.book.id, position: Math.min(page.start, page.horizon) };
  const among = { upTo, kinds: ["message" as const], filter: THOUGHTS, exclude: [...offered], limit: 1 };
  if ((await memory.list(among)).items.length === 0) return undefined;

  // A date in a story is not a date in the reader's life.
  const options = { ...among, weights: { said_then: 0 } };
  let best: { thought: Item; cosine: number } | undefined;
  for (const stretch of stretchesOf(page.pageText)) {
    const { results, confidence, pending } = await memory.search(stretch, options);
    if (!wanted() || pending > 0) return undefined;
    const [thought] = results;
    if (!thought || confidence < FITS) continue;
    // The confidence speaks for the first few results together, so this one is weighed again alone.
    const alone = await memory.search(stretch, { ...options, filter: { id: thought.id }, explain: true });
    const cosine = alone.explanation?.any_cosine?.value ?? 0;
    if (cosine >= (best?.cosine ?? FITS)) best = { thought, cosine };
  }
  if (!best || !wanted()) return undefined;
  offered.add(best.thought.id);
  return best.thought;
}
