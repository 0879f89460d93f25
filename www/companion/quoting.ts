// How the cat answers with no language model: with sentences of the book, and with the reader's own words.
import type { Filter, Hit, Memory, Place } from "purrsist";

/** Text of the book, and the position at which it begins. */
export interface Excerpt {
  text: string;
  start: number;
  chapter?: string;
}

export interface Asking {
  id: string;
  query: string;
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

/** A message that only asks: it holds no thought worth quoting back. */
export const onlyAsks = (text: string) => /^[^.!。！\n]*[?？؟吗嗎]\s*$/u.test(text);

/** What the reader said, noted or marked, without the questions. */
export const OWN_WORDS: Filter = { not: [{ role: "assistant" }, { metadata: { asks: true } }] };

/** The memory's own line between yes and no. */
const LIKELY = 0.5;
/**
 * From this probability on, a message is a remark and gets no quotes. It is high, because ignoring a question is the
 * worse mistake. This and `CLOSE` were set by eye on the tuning halves of tests/support/wording, not fitted.
 */
const SURELY_REMARK = 0.7;
const MOST = 3;
/** A result is quoted if it scores this share of the best one's score. */
const CLOSE = 0.5;

const closest = (hits: Hit[]) => hits.filter(({ score }) => score >= hits[0]!.score * CLOSE);

function sentencesOf({ text, start, chapter }: Excerpt): Excerpt[] {
  return [...new Intl.Segmenter(undefined, { granularity: "sentence" }).segment(text)]
    .map(({ segment, index }) => ({ text: segment.trim().replace(/ +/g, " "), start: start + index, chapter }))
    .filter((sentence) => /\p{L}/u.test(sentence.text));
}

/** The memory ranks passages. To rank their sentences, it is given each as a record, in a memory that is not kept. */
async function bestSentences(memory: Memory, openScratch: () => Promise<Memory>, { query, upTo, page }: Asking) {
  const passages = await memory.search(query, { upTo, kinds: ["document"], limit: MOST });
  const earlier = passages.results.map(({ text, start = 0, metadata }) => ({
    text,
    start,
    chapter: `${metadata.chapter ?? ""}`,
  }));
  const sentences = [...new Map([...earlier, page].flatMap(sentencesOf).map((one) => [one.text, one])).values()];
  const scratch = await openScratch();
  try {
    const add = ({ text }: Excerpt, n: number) => scratch.add({ id: `${n}`, content: text }, { conversation: `${n}` });
    await Promise.all(sentences.map(add));
    // Without vectors, it goes by the words.
    await scratch.idle().catch(() => {});
    const { results, confidence } = await scratch.search(query, { limit: MOST });
    const close = closest(results);
    return { found: close.map(({ id }) => sentences[Number(id)]!), confidence: close.length > 0 ? confidence : 0 };
  } finally {
    await scratch.close({ abort: true });
  }
}

export async function findQuotes(memory: Memory, openScratch: () => Promise<Memory>, asking: Asking): Promise<Quotes> {
  const { id, query, upTo } = asking;
  const among = { upTo, filter: OWN_WORDS };
  const own = await memory.search(query, { ...among, exclude: [id], kinds: ["message"], limit: MOST, explain: true });
  const lasting = Object.values(await memory.profile(among)).flatMap((entries) =>
    entries.map(({ sources }) => sources[0]!),
  );
  const { nothing = 0, telling = 0 } = own.wants ?? {};
  const [want] = Object.entries(own.wants ?? {}).toSorted((a, b) => b[1] - a[1])[0] ?? [];
  const isRemark = nothing + telling >= SURELY_REMARK || (lasting.includes(id) && /[.!。！]$/.test(query));
  if (isRemark && !/[?？]/.test(query) && !onlyAsks(query)) {
    return { verdict: want === "nothing" ? "purr" : "kept", thoughts: [], sentences: [] };
  }

  // Ranking the book's sentences embeds them, and a question about the reader may not need that.
  let ranking: ReturnType<typeof bestSentences> | undefined;
  const inBook = () => (ranking ??= bestSentences(memory, openScratch, asking));

  // Small talk is nothing to quote, however well it matches.
  const said = own.results.filter(
    ({ metadata, explanation }) => metadata.type !== "chat" || (explanation?.telling?.value ?? 0) >= LIKELY,
  );

  // "Where do I live?" and "Where does Ida live?" both want what is current. Only the second has its answer in the book.
  if (want === "advice" || want === "me" || (want === "current" && (await inBook()).confidence < LIKELY)) {
    const known = lasting.filter((other) => other !== id);
    const fitting = known.length > 0 ? (await memory.search(query, { upTo, filter: { id: known } })).results : [];
    const best = [...closest(fitting), ...closest(said)].map((hit) => hit.id);
    const thoughts = [...new Set(fitting.length > 0 ? best : [...best, ...known])].slice(0, MOST);
    if (thoughts.length > 0) return { verdict: "tastes", thoughts, sentences: [] };
  }

  // The reader's words and the book's are each quoted if likely to hold the answer. If neither is, the likelier is.
  const book = await inBook();
  const confidence = said[0] && said[0] === own.results[0] ? own.confidence : 0;
  const enough = Math.min(LIKELY, Math.max(confidence, book.confidence));
  if (enough === 0) return { verdict: "nothing", thoughts: [], sentences: [] };
  return {
    verdict: enough === LIKELY ? "sure" : "unsure",
    thoughts: confidence >= enough ? [said[0]!.id] : [],
    sentences: book.confidence >= enough ? book.found : [],
  };
}
