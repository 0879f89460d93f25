// What a language model is told of the reader and of the book. Every read here stops at the cat's horizon.
import type { Context, Filter, Item, ProfileEntry } from "purrsist";
import { getMemory } from "../app/memory.ts";
import type { Reading } from "../app/state.ts";
import { chatOf, clip, horizonOf } from "./records.ts";

export interface Question {
  id: string;
  text: string;
  /** The passage that it is about. */
  quote?: string;
  page: Reading;
  /** An earlier reply to it, which the new one is to replace. */
  replaces?: string;
}

export interface Recalled {
  /** The latest turns of the chat on the screen, the oldest first. */
  recent: Item[];
  profile: ProfileEntry[];
  thoughts: Context;
  passages: Context;
}

/** With the page, these leave room to answer in the 4,096 tokens that a local model often has. */
const MOST = { turns: 8, entries: 12, passages: 20, thoughtTokens: 600, passageTokens: 700 };

/** A reply that only quotes says nothing of its own. */
const SPOKEN: Filter = { not: { metadata: { quoting: true } } };

export const queryOf = ({ text, quote }: Question) => (quote ? `${clip(quote, 500)}\n${text}` : text);

/** Nothing that was said before `since` is recalled. */
export async function recall(question: Question, since: string | undefined): Promise<Recalled> {
  const memory = await getMemory();
  const upTo = horizonOf(question.page);
  const filter: Filter = { ...SPOKEN, ...(since && { at: { gte: since } }) };
  const own = [question.id, question.replaces ?? []].flat();
  const { items } = await memory.list({
    upTo,
    kinds: ["message"],
    filter: { ...filter, conversation: chatOf(upTo.document) },
    exclude: own,
    order: "desc",
    limit: MOST.turns,
  });
  const recent = items.toReversed();
  while (recent[0]?.role === "assistant") recent.shift();

  const query = [...recent.map(({ role, text }) => ({ role, content: text })), queryOf(question)];
  const among = { upTo, filter, exclude: [...own, ...recent.map(({ id }) => id)] };
  // The prompt has the open page already.
  const inBook = { upTo, kinds: ["document" as const] };
  const { start, position } = question.page;
  const near = (await memory.search(query, { ...inBook, limit: MOST.passages })).results;
  const onPage = near.filter((hit) => hit.start! >= start && hit.place!.position <= position).map(({ id }) => id);
  const [{ tastes, circumstances }, thoughts, passages] = await Promise.all([
    memory.profile({ ...among, limit: MOST.entries }),
    memory.context(query, { ...among, tokens: MOST.thoughtTokens, blocks: false }),
    memory.context(query, { ...inBook, exclude: onPage, tokens: MOST.passageTokens, standing: false }),
  ]);
  // The context has the reader's instructions and needs. A taste bears on more than a search can tell.
  const profile = [...tastes, ...circumstances].filter(({ text }) => !thoughts.text.includes(text));
  return { recent, profile, thoughts, passages };
}

export const idsOf = ({ profile, thoughts, passages }: Recalled) => [
  ...new Set([
    ...profile.map(({ sources }) => sources[0]!),
    ...[...thoughts.items, ...passages.items].map(({ id }) => id),
  ]),
];
