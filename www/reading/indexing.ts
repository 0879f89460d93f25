// Gives the open book's text to the memory, a little at a time, nearest sections first.
//
// It keeps no record of what was done. `addDocument` is safe to repeat, and the memory may have been cleared since.
import type { EPUB } from "foliate-js/epub.js";
import { MemoryError } from "purrsist";
import { withMemory } from "../app/memory.ts";
import { type Book, positionOf } from "../books/book.ts";
import { type ChapterStart, chapterStarts, contentsOf } from "../books/contents.ts";
import { sectionDocument } from "../books/publication.ts";
import { SectionText } from "../books/section-text.ts";
import { hasMessage } from "../companion/records.ts";

/** The most text in one call, so that a question never waits long behind the book. */
const PIECE_LENGTH = 20_000;

/** Cuts at each chapter, and within a long one at the end of a paragraph. */
function* piecesOf(text: string, starts: ChapterStart[]) {
  for (const [n, { offset, chapter }] of starts.entries()) {
    const chapterEnd = starts[n + 1]?.offset ?? text.length;
    for (let start = offset; start < chapterEnd;) {
      const paragraphEnd = text.indexOf("\n", start + PIECE_LENGTH);
      const end = paragraphEnd < 0 ? chapterEnd : Math.min(paragraphEnd, chapterEnd);
      const piece = text.slice(start, end).trimEnd();
      if (piece) yield { text: piece, start, chapter: chapter?.label ?? "" };
      start = end;
    }
  }
}

/** Of two as near, the earlier wins: it is the one that a question may draw on. */
function nearest(waiting: Set<number>, here: number): number {
  return [...waiting].reduce((best, index) => (Math.abs(index - here) < Math.abs(best - here) ? index : best));
}

/** Ends the task, so that a key or a paint can come between two steps. */
function pause(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

interface Indexing {
  currentSection(): number;
  /** The share of the sections that the memory has. */
  onProgress(share: number): void;
  signal: AbortSignal;
}

export async function indexBook(book: Book, epub: EPUB, indexing: Indexing): Promise<void> {
  try {
    await addSections(book, epub, indexing);
  } catch (error) {
    if (!(error instanceof MemoryError && error.code === "id_conflict")) throw error;
    // The memory has the text as it was read before, in another encoding or layout.
    await withMemory((memory) => memory.forget({ document: book.id, kind: "document" }));
    await addSections(book, epub, indexing);
  }
}

async function addSections(book: Book, epub: EPUB, { currentSection, onProgress, signal }: Indexing) {
  const contents = contentsOf(epub);
  const waiting = new Set(epub.sections.keys());
  while (waiting.size > 0 && !signal.aborted) {
    const index = nearest(waiting, currentSection());
    const doc = await sectionDocument(epub, index);
    await pause();
    const section = new SectionText(doc);
    for (const { text, start, chapter } of piecesOf(section.text, chapterStarts(contents, index, doc, section))) {
      const metadata = { book: book.id, title: book.title, chapter };
      const piece = { text, position: positionOf(index, start), metadata };
      await withMemory(async (memory) => signal.aborted || memory.addDocument(book.id, [piece], { title: book.title }));
      if (signal.aborted) return;
    }
    waiting.delete(index);
    onProgress(1 - waiting.size / epub.sections.length);
  }
}

/** The book is laid out by today's rules, but the memory has marks or chats that count positions as format 1 did. */
export async function hasFormat1Marks({ id, layout }: Book): Promise<boolean> {
  return layout !== undefined && hasMessage({ document: id, metadata: { layout: { exists: false } } });
}
