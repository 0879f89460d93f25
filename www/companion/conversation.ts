// The chat about the open book: its stored turns, the reply on its way, and asking.
import { signal } from "@preact/signals";
import type { Item } from "purrsist";
import { getMemory } from "../app/memory.ts";
import type { Reading, Selection } from "../app/state.ts";
import { noticeText } from "../model/offer.ts";
import type { Trouble } from "../settings/trouble.ts";
import { answer } from "./answer.ts";
import { chatOf, clip, listAll, onlyAsks, whereabouts } from "./records.ts";

export interface Turn {
  item: Item;
  /** The memories that a reply drew on, less any that were forgotten since. */
  used: Item[];
}

/** A quote is metadata, which is limited to 64 KiB. */
export const LONGEST_QUOTE = 4000;

export const chat = signal<{ book: string; turns: Turn[]; more: boolean } | undefined>(undefined);
export const reply = signal<{ id: string; book: string; text: string; stop(): void } | undefined>(undefined);
export const trouble = signal<Trouble | undefined>(undefined);
/** The passage that the next message is about. */
export const attached = signal<(Selection & { pageStart: number }) | undefined>(undefined);
/** The turn that a click on a memory asked to see. */
export const soughtTurn = signal<string | undefined>(undefined);
export const tab = signal<"chat" | "marks">("chat");
/** How many of the latest turns are loaded. */
export const depth = signal(100);

let latestLoad: Promise<void> | undefined;

/** Resolves when `chat` is up to date, also if a later load overtakes this one. Until then a new reply is not in it. */
export function loadChat(book: string): Promise<void> {
  const load: Promise<void> = readChat(book).then((read) =>
    load === latestLoad ? void (chat.value = read) : latestLoad,
  );
  return (latestLoad = load);
}

async function readChat(book: string) {
  const memory = await getMemory();
  const filter = { conversation: chatOf(book) };
  const { items, cursor } = await memory.list({ kinds: ["message"], filter, order: "desc", limit: depth.peek() });
  const id = [...new Set(items.flatMap(usedBy))];
  const found = id.length ? await listAll({ kinds: ["message", "fact", "document"], ended: true, filter: { id } }) : [];
  const byId = new Map(found.map((item) => [item.id, item]));
  const turns = items.toReversed().map((item) => ({ item, used: usedBy(item).flatMap((key) => byId.get(key) ?? []) }));
  return { book, turns, more: cursor !== undefined };
}

function usedBy({ metadata: { used } }: Item): string[] {
  return Array.isArray(used) ? used.filter((id) => typeof id === "string") : [];
}

/** Stores the message, calls `onStored`, then answers. Resolves to the reply's text. */
export async function ask(text: string, page: Reading, onStored: () => void): Promise<string> {
  const book = page.book.id;
  const quote = attached.peek();
  const question = { id: crypto.randomUUID(), text, quote, page };
  const place = { document: book, position: Math.max(page.position, quote?.position ?? 0) };
  const where = { conversation: chatOf(book), place, metadata: { type: "chat", ...whereabouts(page) } };
  const stopper = new AbortController();
  const pending = { id: crypto.randomUUID(), book, text: "", stop: () => stopper.abort() };
  noticeText(text);
  trouble.value = undefined;
  reply.value = pending;
  try {
    // The passage stays out of the content, so that the book's words are never taken for the reader's.
    const metadata = { asks: onlyAsks(text), ...(quote && { quote: clip(quote.text, LONGEST_QUOTE), cfi: quote.cfi }) };
    await (await getMemory()).add({ id: question.id, content: text, metadata }, where);
    attached.value = undefined;
    onStored();

    const said = await answer(question, stopper.signal, (soFar) => (reply.value = { ...pending, text: soFar }));
    trouble.value = said.trouble;
    if (!said.text) return "";
    const details = { used: said.memories.map(({ id }) => id), quoting: !!said.quoting, cut: !!said.cut };
    // A reply often repeats the book, so extraction never sees one.
    await (
      await getMemory()
    ).add({ id: pending.id, role: "assistant", content: said.text, metadata: details }, { ...where, infer: false });
    if (chat.peek()?.book === book) await loadChat(book);
    return said.text;
  } finally {
    reply.value = undefined;
  }
}
