// What the cat may know when it answers. Every read here stops at the page that is open.
import type { Filter, Hit, Item } from "purrsist";
import { getMemory } from "../app/memory.ts";
import type { Reading, Selection } from "../app/state.ts";
import { chatOf, clip, placeOf } from "./records.ts";

export interface Question {
  id: string;
  text: string;
  quote?: Selection;
  page: Reading;
}

export interface Recalled {
  /** The latest turns of this book's chat, the oldest first. */
  recent: Item[];
  memories: Hit[];
}

const RECENT_TURNS = 8;
/** The memory's own line between "holds an answer" and "does not". */
const CONFIDENT = 0.5;
/** A reply that only quotes says nothing of its own. */
const SPOKEN: Filter = { not: { metadata: { quoting: true } } };

/** What the reader said, noted or marked, without the questions. */
export const OWN_WORDS: Filter = { not: [{ role: "assistant" }, { metadata: { asks: true } }] };

const queryOf = ({ text, quote }: Question) => (quote ? `${text}\n${clip(quote.text, 500)}` : text);

export async function recallForModel(question: Question): Promise<Recalled> {
  const memory = await getMemory();
  const upTo = placeOf(question.page);
  const { items } = await memory.list({
    upTo,
    kinds: ["message"],
    filter: { conversation: chatOf(upTo.document), ...SPOKEN },
    exclude: [question.id],
    order: "desc",
    limit: RECENT_TURNS,
  });
  const recent = items.toReversed();
  while (recent[0]?.role === "assistant") recent.shift();

  const query = queryOf(question);
  const exclude = [question.id, ...recent.map(({ id }) => id)];
  const [thoughts, passages] = await Promise.all([
    memory.search(query, { upTo, exclude, filter: SPOKEN, limit: 5 }),
    memory.search(query, { upTo, kinds: ["document"], limit: 4 }),
  ]);
  return { recent, memories: [...thoughts.results, ...passages.results] };
}

/** With no model to judge them, fewer are shown, and doubtful ones only when there is nothing better. */
export async function recallForQuoting(question: Question): Promise<{ memories: Hit[]; sure: boolean }> {
  const memory = await getMemory();
  const upTo = placeOf(question.page);
  const query = queryOf(question);
  const searches = await Promise.all([
    memory.search(query, { upTo, kinds: ["message"], exclude: [question.id], filter: OWN_WORDS, limit: 2 }),
    memory.search(query, { upTo, kinds: ["document"], limit: 2 }),
  ]);
  const sure = searches.some(({ confidence, results }) => confidence >= CONFIDENT && results.length > 0);
  const shown = searches.map(({ confidence, results }) => (confidence >= CONFIDENT ? results : results.slice(0, 1)));
  return { sure, memories: shown.flat() };
}
