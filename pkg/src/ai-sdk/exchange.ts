// Storing a call's messages: their ids, and telling one that is sent again from one that is said again.

import type { Item } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { hash } from "./hash.js";
import type { Part, Said } from "./messages.js";

const DAY_MS = 86_400_000;
const MOST_UNANSWERED = 1_000;

type Where = { conversation: string | undefined; scope: string | undefined };

/** `key` is the same however the history was trimmed. `id` is a hash of all that led to the message. */
type Entry = { said: Said; key: string; id: string };

/** The ids of stored messages that have had no reply, by key. The store cannot tell an erased one from a new one. */
const unanswered = new WeakMap<Memory, Map<string, string>>();

const wordsOf = (parts: Part[]) =>
  JSON.stringify(parts.map((part) => ("toolCallId" in part ? part.toolCallId : "text" in part && part.text)));

const isSame = (stored: Item, { role, content }: Said) =>
  stored.role === role &&
  Array.isArray(stored.content) &&
  wordsOf(stored.content.map((part) => Object(part) as Part)) === wordsOf(content);

/** Stores one call: `ask` what follows the history, and then `answer`, even if `ask` failed. */
export async function exchange(memory: Memory, where: Where, history: Said[], fresh: Said[]) {
  const waiting = unanswered.get(memory) ?? new Map<string, string>();
  unanswered.set(memory, waiting);

  // With no history to tell them apart, the same words on another day are another message.
  let last = await hash(where, history.length > 0 ? history : Math.floor(Date.now() / DAY_MS));
  const entries: Entry[] = [];
  for (const said of fresh) {
    last = await hash(last, said);
    const words = await hash(where, history.at(-1), said);
    const repeats = entries.filter((entry) => entry.key.startsWith(words)).length;
    entries.push({ said, key: words + repeats, id: last });
  }
  const newest = entries.at(-1);
  let unstored = entries.filter((entry) => entry === newest || !waiting.has(entry.key));
  const messages = () => unstored.map(({ said, id }) => ({ ...said, id }));

  async function latest(limit: number, role?: Said["role"]): Promise<Item[]> {
    const filter = { ...where, role };
    return (await memory.list({ scope: where.scope, kinds: ["message"], filter, order: "desc", limit })).items;
  }

  /** Ids cannot tell what is new when the history is trimmed or absent, so the end of the conversation decides. */
  async function storedAlready({ said, key, id }: Entry): Promise<string | undefined> {
    const retried = waiting.get(key);
    if (retried && (await memory.get(retried))) return retried;

    // Calls that failed have stored the first of these, or all.
    const tail = (await latest(entries.length)).toReversed();
    const start = tail.findIndex((_, from) => tail.slice(from).every((stored, n) => isSame(stored, fresh[n]!)));
    if (start >= 0) unstored = unstored.filter((entry) => entries.indexOf(entry) >= tail.length - start);
    let end = tail.at(-1)?.id;
    if (unstored.length === 0) return end;
    if (!(await memory.get(id))) return undefined;

    // The reply is being regenerated, unless there is no history to say so, or something else was said since.
    const [stored] = await (history.length > 0 ? latest(1, said.role) : latest(1));
    if (stored && isSame(stored, said)) return stored.id;
    for (const entry of unstored) last = end = entry.id = await hash(end, entry.said);
    return undefined;
  }

  return {
    async ask(): Promise<void> {
      const id = newest && (await storedAlready(newest));
      if (id) [last, unstored] = [id, []];
      if (unstored.length === 0) return;
      await memory.add(messages(), where);
      for (const entry of unstored.splice(0)) waiting.set(entry.key, entry.id);
      for (const key of waiting.keys()) if (waiting.size > MOST_UNANSWERED) waiting.delete(key);
    },
    /** A reply is never stored without what it answers. */
    async answer(reply: Said): Promise<void> {
      const id = await hash(last, reply);
      await memory.add([...messages(), { ...reply, id }], where);
      for (const { key } of entries) waiting.delete(key);
    },
  };
}
