// How the reader's chats and marks sit in the memory, and how they are read back.
import type { Filter, Item, ListOptions } from "purrsist";
import { getMemory, withMemory } from "../app/memory.ts";
import type { Reading, Selection } from "../app/state.ts";
import type { companion as words } from "../languages/words.ts";

export type Sort = keyof typeof words.sorts;

/** A quote is metadata, which is limited to 64 KiB. */
const LONGEST_QUOTE = 4000;

export const chatOf = (book: string) => `chat:${book}`;

/** As far as the cat has read. */
export const horizonOf = ({ book, horizon }: Reading) => ({ document: book.id, position: horizon });

/** The metadata that every record of the reader has. */
export const whereabouts = ({ book, chapter }: Reading) => ({
  book: book.id,
  title: book.title,
  chapter,
  layout: book.layout,
});

/** The metadata of a message or a note that is about a passage. */
export const aboutPassage = (passage: Selection | undefined) =>
  passage && { quote: clip(passage.text, LONGEST_QUOTE), cfi: passage.cfi };

/** An import can bring any metadata, so each field is checked as it is read. */
export function detail(item: Item, field: string): string | undefined {
  const value = item.metadata[field];
  return typeof value === "string" && value ? value : undefined;
}

export function sortOf({ kind, role, metadata }: Item): Sort {
  if (kind === "document") return "passage";
  if (kind !== "message") return "fact";
  if (metadata.type === "highlight" || metadata.type === "note") return metadata.type;
  return role === "assistant" ? "replied" : "said";
}

export async function listAll(options: ListOptions): Promise<Item[]> {
  const memory = await getMemory();
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await memory.list({ ...options, limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.cursor;
  } while (cursor);
  return items;
}

export async function hasMessage(filter: Filter): Promise<boolean> {
  return (await withMemory((memory) => memory.list({ kinds: ["message"], filter, limit: 1 }))).items.length > 0;
}

export function clip(text: string, length: number): string {
  return text.length <= length
    ? text
    : `${text
        .slice(0, length)
        .replace(/[\uD800-\uDBFF]$/, "")
        .trimEnd()}…`;
}
