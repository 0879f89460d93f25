// How the cat answers with no language model: with sentences of the book, and with the reader's own words.
import type { Filter, Memory, Place } from "purrsist";

/** Text of the book, and the position at which it begins. */
export interface Excerpt {
  text: string;
  start: number;
  chapter?: string;
}

export interface Asking {
  id: string;
  query: string;
  /** It has a question mark, or the like. */
  asks: boolean;
  upTo: Place;
  /** The open page. The memory lacks its last passage, which has not been read to its end. */
  page: Excerpt;
}

export interface Quotes {
  verdict: "purr" | "kept" | "tastes" | "sure" | "unsure" | "nothing";
  /** The ids of what the reader said. */
  thoughts: string[];
  sentences: Excerpt[];
}

/** What the reader said, noted or marked, without the questions. */
export const OWN_WORDS: Filter = { not: [{ role: "assistant" }, { metadata: { asks: true } }] };

/** The memory's own line between yes and no. */
const LIKELY = 0.5;
const MOST = 3;
/** A sentence is quoted if it scores this share of the best one's score. */
const CLOSE = 0.6;

function sentencesOf({ text, start, chapter }: Excerpt): Excerpt[] {
  return [...new Intl.Segmenter(undefined, { granularity: "sentence" }).segment(text)]
    .map(({ segment, index }) => ({ text: segment.trim().replace(/ +/g, " "), start: start + index, chapter }))
    .filter((sentence) => /\p{L}/u.test(sentence.text));
}

/** The memory ranks passages. To rank their sentences, it is given each as a record, in a memory that is not kept. */
async function bestSentences(query: string, excerpts: Excerpt[], openScratch: () => Promise<Memory>) {
  const sentences = [...new Map(excerpts.flatMap(sentencesOf).map((one) => [one.text, one])).values()];
  const scratch = await openScratch();
  try {
    const add = ({ text }: Excerpt, n: number) => scratch.add({ id: `${n}`, content: text }, { conversation: `${n}` });
    await Promise.all(sentences.map(add));
    // Without vectors, it goes by the words.
    await scratch.idle().catch(() => {});
    const { results, confidence } = await scratch.search(query, { limit: MOST });
    const close = results.filter(({ score }) => score >= results[0]!.score * CLOSE);
    return { found: close.map(({ id }) => sentences[Number(id)]!), isSure: close.length > 0 && confidence >= LIKELY };
  } finally {
    await scratch.close({ abort: true });
  }
}

export async function findQuotes(memory: Memory, openScratch: () => Promise<Memory>, asking: Asking): Promise<Quotes> {
  const { query, upTo, page } = asking;
  const among = { upTo, exclude: [asking.id], filter: OWN_WORDS };
  const own = await memory.search(query, { ...among, kinds: ["message"], limit: MOST, explain: true });
  const { nothing = 0, telling = 0, advice = 0, me = 0, current = 0 } = own.wants ?? {};
  if (!asking.asks && nothing + telling >= LIKELY) {
    return { verdict: nothing > telling ? "purr" : "kept", thoughts: [], sentences: [] };
  }

  const passages = await memory.search(query, { upTo, kinds: ["document"], limit: MOST });
  const earlier = passages.results.map(({ text, start = 0, metadata }) => ({
    text,
    start,
    chapter: `${metadata.chapter ?? ""}`,
  }));
  const book = await bestSentences(query, [...earlier, page], openScratch);

  const profile = Object.values(await memory.profile(among)).flat();
  const id = profile.flatMap(({ sources }) => sources.slice(0, 1));
  if (id.length > 0 && advice + me + (book.isSure ? 0 : current) >= LIKELY) {
    const { results } = await memory.search(query, { upTo, filter: { id }, limit: MOST });
    const thoughts = [...new Set([...results.map((hit) => hit.id), ...id])].slice(0, MOST);
    return { verdict: "tastes", thoughts, sentences: [] };
  }

  // Small talk is nothing to quote, however well it matches.
  const said = own.results.find(
    ({ metadata, explanation }) => metadata.type !== "chat" || (explanation?.telling?.value ?? 0) >= LIKELY,
  );
  const isSure = said !== undefined && said === own.results[0] && own.confidence >= LIKELY;
  const thoughts = said && (isSure || !book.isSure) ? [said.id] : [];
  const verdict = isSure || book.isSure ? "sure" : thoughts.length + book.found.length > 0 ? "unsure" : "nothing";
  return { verdict, thoughts, sentences: isSure && !book.isSure ? [] : book.found };
}
