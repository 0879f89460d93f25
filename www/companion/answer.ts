// How the cat answers: through the endpoint if there is one and it works, and otherwise by quoting.
import { openScratch, withMemory } from "../app/memory.ts";
import { languageToAnswer } from "../languages/choice.ts";
import { type Endpoint, endpoint } from "../settings/endpoint.ts";
import { streamReply } from "../settings/stream.ts";
import { Trouble } from "../settings/trouble.ts";
import { promptFor } from "./prompt.ts";
import { type Excerpt, findQuotes } from "./quoting.ts";
import { idsOf, queryOf, type Question, recall } from "./recall.ts";
import { hasMessage, horizonOf } from "./records.ts";

/** Why the cat quotes. */
type Reason = "unset" | "offline" | "failed";

/** A reply's metadata. */
export interface Details {
  /** The ids of the memories that it drew on. One that is forgotten leaves the reply too. */
  used: string[];
  /** The memories and these sentences are the answer. */
  quoting?: boolean;
  sentences?: Excerpt[];
  reason?: Reason;
  cut?: boolean;
  cutBy?: "length" | "trouble" | "closing";
  /** The name of the model, if the reply had only the end of a `<think>` tag. */
  thinker?: string;
}

export interface Answer {
  text: string;
  details: Details;
  trouble?: Trouble;
}

type Show = (textSoFar: string) => void;

/** `hasQuoted` says that the last reply quoted for want of a model, which then need not be said again. */
export async function answer(question: Question, hasQuoted: boolean, stop: AbortSignal, show: Show): Promise<Answer> {
  const llm = endpoint.peek();
  if (!llm) return byQuoting(question, "unset", hasQuoted);
  // Tried even when offline, because the server may be on this machine.
  const spoken = await byModel(llm, question, stop, show);
  if (spoken.text || stop.aborted) return spoken;
  const trouble = spoken.trouble ?? new Trouble("silent");
  if (trouble.cause === "offline") return byQuoting(question, "offline");
  return { ...(await byQuoting(question, "failed")), trouble };
}

/** Some local models think aloud first, and may well mull over the ending. */
const THINKING = /^\s*<think(?:ing)?>[^]*?(?:<\/think(?:ing)?>|$)|^[^]*?<\/think(?:ing)?>/;
const LONE_END = /^(?!\s*<think)[^]*<\/think/;

/** Whether an earlier reply of this model had a lone `</think>`. If so, nothing is shown until that tag has come. */
const thinksFirst = ({ model }: Endpoint) => hasMessage({ metadata: { thinker: model } });

async function byModel(llm: Endpoint, question: Question, stop: AbortSignal, show: Show): Promise<Answer> {
  const [recalled, isThinker] = await Promise.all([recall(question, llm.since), thinksFirst(llm)]);
  let received = "";
  let trouble: Trouble | undefined;
  const said = () => received.replace(THINKING, "").trim();
  const isThinking = () => isThinker && !THINKING.test(received);
  try {
    for await (const piece of streamReply(llm, promptFor(question, recalled), stop)) {
      received += piece;
      show(isThinking() ? "" : said());
    }
  } catch (error) {
    if (!(error instanceof Trouble)) throw error;
    trouble = error;
  }
  const thinker = LONE_END.test(received) ? llm.model : undefined;
  const cut = stop.aborted || trouble !== undefined;
  const text = cut && isThinking() ? "" : said();
  const cutBy = trouble && (trouble.cause === "length" ? "length" : "trouble");
  return {
    text,
    details: { used: idsOf(recalled), cut, cutBy, thinker },
    // A reply that was cut for its length has a note under it, and needs no alert as well.
    trouble: text && cutBy === "length" ? undefined : trouble,
  };
}

async function byQuoting(question: Question, reason: Reason, isKnown = false): Promise<Answer> {
  const { id, text, page } = question;
  const { verdict, thoughts, sentences } = await withMemory((memory) =>
    findQuotes(memory, openScratch, {
      id,
      query: queryOf(question),
      upTo: horizonOf(page),
      page: { ...page.lately, chapter: page.chapter },
    }),
  );
  const { app, companion } = languageToAnswer(text).words;
  const said = [...(isKnown ? [] : [companion.quoting[reason]]), companion.quoting[verdict]];
  return { text: said.join(app.space), details: { used: thoughts, quoting: true, sentences, reason } };
}
