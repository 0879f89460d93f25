// The measures of recall, and how one question scores on each.

import { CHAT_MEASURES, type ChatMeasure, DEFAULT_TOKENS } from "./chat-measures.ts";
import type { Benchmark, History, Question } from "./datasets/index.ts";
import type { Asked, System } from "./systems/system.ts";

export type Measure = { name: string; title: string } & (
  | { kind: "turns"; limit: number }
  | { kind: "conversations"; limit: number }
  /** With `all`, a question scores only if none of its evidence is missing. */
  | { kind: "context"; tokens: number; all?: boolean }
  | ChatMeasure
);

const context = (tokens: number): Measure => ({
  name: `context${tokens}`,
  title: `Evidence turns inside a context of ${tokens.toLocaleString("en")} tokens`,
  kind: "context",
  tokens,
});

const top = (limit: number): Measure => ({
  name: `top${limit}`,
  title: `Evidence turns in the top ${limit}`,
  kind: "turns",
  limit,
});

const ALL_IN_CONTEXT: Measure = {
  name: "context",
  title: "All the evidence in the default context",
  kind: "context",
  tokens: DEFAULT_TOKENS,
  all: true,
};

/** A benchmark's first measure is its main one. */
export const MEASURES: Record<Benchmark, Measure[]> = {
  locomo: [top(10), context(1800)],
  chinese: [top(10), context(1800)],
  cmrc: [top(10), { ...top(1), title: "Evidence turns in first place" }],
  longmemeval: [
    { name: "sessions5", title: "All evidence sessions among the first 5 distinct", kind: "conversations", limit: 5 },
    context(4000),
    context(1800),
  ],
  beam: [top(10), context(1800)],
  memdaily: [top(5)],
  prefeval: [ALL_IN_CONTEXT],
  lives: [ALL_IN_CONTEXT, top(10), ...CHAT_MEASURES],
};

export interface Outcome {
  /** From 0 to 1, unless the measure is a count. */
  score: number;
  /** The ids that came back: of conversations or of messages, as the measure counts. */
  returned: string[];
  /** A context's text. */
  text?: string;
}

/** The most that one search returns. */
const DEEPEST = 10_000;

/** Strips a question of its labels. */
export const asked = ({ text, earlier, now }: Question): Asked => ({ text, now, ...(earlier && { earlier }) });

/** `undefined` when the question has no answer, or no labelled evidence of the kind that the measure counts. */
export async function measure(
  what: Measure,
  system: System,
  question: Question,
  history: History,
): Promise<Outcome | undefined> {
  if (what.kind === "chat") {
    const score = await what.score({ system, asked: asked(question), question, history });
    return score === undefined ? undefined : { score, returned: [] };
  }
  const wanted = what.kind === "conversations" ? question.evidenceConversations : question.evidence;
  if (!question.answerable || wanted.length === 0) return undefined;
  const share = (returned: string[]) => wanted.filter((id) => returned.includes(id)).length / wanted.length;

  if (what.kind === "context") {
    const { messages, text } = await system.context(asked(question), what.tokens);
    return { score: what.all ? Number(share(messages) === 1) : share(messages), returned: messages, text };
  }
  if (what.kind === "turns") {
    const returned = (await system.search(asked(question), what.limit)).flat();
    return { score: share(returned), returned };
  }
  const homes = conversationsByMessage(history);
  for (let depth = 100; ; depth *= 10) {
    const results = await system.search(asked(question), depth);
    const returned = [...new Set(results.flat().flatMap((id) => homes.get(id) ?? []))].slice(0, what.limit);
    if (returned.length === what.limit || results.length < depth || depth >= DEEPEST) {
      return { score: Number(share(returned) === 1), returned };
    }
  }
}

function conversationsByMessage({ conversations }: History): Map<string, string> {
  return new Map(conversations.flatMap(({ id, messages }) => messages.map((message) => [message.id, id])));
}
