// Highlights and notes. They are memories like any other, and the page draws those that have a range.
import { signal } from "@preact/signals";
import type { AddOptions, Item } from "purrsist";
import { getMemory } from "../app/memory.ts";
import { marks, notify, type Reading, reading, type Selection } from "../app/state.ts";
import { companion as words } from "../languages/words.ts";
import { noticeText } from "../model/offer.ts";
import type { Draft } from "./drafts.ts";
import { aboutPassage, detail, listAll, whereabouts } from "./records.ts";
import { report } from "./report.ts";

/** The open book's, in reading order. */
export const bookMarks = signal<Item[]>([]);

export async function loadMarks(book: string): Promise<void> {
  const filter = { document: book, metadata: { type: { in: ["highlight", "note"] } } };
  const items = await listAll({ kinds: ["message"], filter });
  if (reading.peek()?.book.id === book) showMarks(items.toSorted((a, b) => a.place!.position - b.place!.position));
}

export function showMarks(items: Item[]): void {
  bookMarks.value = items;
  const ranges = items
    .map((item) => ({ id: item.id, cfi: detail(item, "cfi") ?? "", isNote: item.metadata.type === "note" }))
    .filter(({ cfi }) => cfi);
  if (JSON.stringify(ranges) !== JSON.stringify(marks.peek())) marks.value = ranges;
}

export async function highlight(page: Reading, { text, cfi, position }: Selection): Promise<void> {
  const memory = await getMemory();
  if (!bookMarks.peek().some((mark) => mark.metadata.type === "highlight" && mark.metadata.cfi === cfi)) {
    const metadata = { type: "highlight", cfi, ...whereabouts(page) };
    // These are the book's words, so they must never yield a fact about the reader.
    await memory.add(text, { place: { document: page.book.id, position }, metadata, infer: false });
  }
  notify(words.highlighted);
}

/** A note with no words yet. With no passage, it is about the page. */
export function newNote(page: Reading, passage?: Selection): Draft {
  const about = aboutPassage(passage);
  const place = { document: page.book.id, position: passage?.position ?? page.position };
  const where: AddOptions = { place, metadata: { type: "note", ...about, ...whereabouts(page) } };
  return { book: page.book.id, name: `note ${passage?.cfi ?? page.cfi}`, text: "", passage, where };
}

export async function addNote({ text, where }: Draft): Promise<void> {
  noticeText(text);
  await (await getMemory()).add(text, where);
  notify(words.noted);
}

export async function editNote(id: string, text: string): Promise<void> {
  noticeText(text);
  await (await getMemory()).update(id, { text });
  notify(words.noted);
}

export async function removeMark({ id, text, at, place, metadata }: Item): Promise<void> {
  await (await getMemory()).delete(id);
  // Erasing is final, so undoing writes the mark anew.
  const restore = async () => (await getMemory()).add(text, { at, place, metadata, infer: metadata.type === "note" });
  notify(words.removed, { label: words.undo, run: () => restore().catch(report) });
}
