// Carries the reader's places between devices, as records of the memory: one for each book, in a scope of their own,
// which no search and no prompt reads. The latest move wins.
import { effect, signal } from "@preact/signals";
import type { Item, Memory } from "purrsist";
import { getMemory, memoryVersion } from "../app/memory.ts";
import { type Book, books } from "../app/state.ts";
import { isSameText, type Place, type TextForm } from "../books/book.ts";
import { changeBook, hasFlag, shelfLoaded } from "../books/shelf.ts";
import { listAll } from "../companion/records.ts";
import { devices as words } from "../languages/words.ts";
import { link } from "./link.ts";

/** A place means something only in the same text, so the way in which the file is read travels with it. */
type Shared = Pick<Book, "title" | "author" | "language"> & TextForm & Place & { movedAt: number };

const SCOPE = "inglenook:places";
/** Leafing through a book is one move. */
const REST_MS = 1500;

/** Books that are being read on another device, and whose files are not here. */
export const waitingBooks = signal<(Shared & { id: string })[]>([]);

/** A record keeps its edits, so a new one is begun after this many. */
const MOST_EDITS = 50;
/** The records that this page wrote, and their edits. It edits no others, which another device may be editing. */
const written = new Map<string, number>();
/** A place that is overruled is offered if it lies this share of the book further on. */
const FAR = 0.05;

const textIn = (value: unknown) => (typeof value === "string" ? value : undefined);
const numberIn = (value: unknown) => (typeof value === "number" ? value : 0);

/** An import can bring any metadata. */
const sharedIn = (from: Partial<Record<keyof Shared, unknown>>): Shared => ({
  title: textIn(from.title) ?? "",
  author: textIn(from.author) ?? "",
  language: textIn(from.language),
  encoding: textIn(from.encoding),
  layout: from.layout === 2 ? 2 : undefined,
  cfi: textIn(from.cfi),
  fraction: numberIn(from.fraction),
  furthest: numberIn(from.furthest),
  held: numberIn(from.held),
  turnsOwed: numberIn(from.turnsOwed),
  movedAt: numberIn(from.movedAt),
});

async function publish(memory: Memory, book: Book, records: Item[]): Promise<void> {
  const metadata = sharedIn(book);
  const own = records.find(({ id }) => (written.get(id) ?? MOST_EDITS) < MOST_EDITS);
  if (own) {
    await memory.update(own.id, { metadata });
    written.set(own.id, written.get(own.id)! + 1);
  } else {
    const message = { role: "system", content: words.placeIn(book.title), metadata } as const;
    const where = { scope: SCOPE, place: { document: book.id, position: 0 }, at: book.addedAt, infer: false };
    written.set((await memory.add(message, where)).ids[0]!, 0);
  }
  await Promise.all(records.filter((record) => record !== own).map(({ id }) => memory.delete(id)));
}

/** One page turned on a device that was out of touch must not lose the reader half a book. */
function overruling(loser: Place & TextForm, winner: Place & TextForm): Partial<Book> {
  const overruled = { cfi: isSameText(loser, winner) ? loser.cfi : undefined, fraction: loser.fraction };
  return loser.fraction > winner.fraction + FAR ? { overruled } : {};
}

function taking(there: Shared, stored: Book): Partial<Book> | undefined {
  const { movedAt = 0, lastReadAt = 0 } = stored;
  if (there.movedAt <= movedAt) return undefined;
  const times = { sharedAt: there.movedAt, lastReadAt: Math.max(lastReadAt, there.movedAt) };
  return { ...there, ...times, ...(movedAt > 0 && overruling(stored, there)) };
}

async function reconcile(): Promise<void> {
  const memory = await getMemory();
  const all = await listAll({ kinds: ["message"], scope: SCOPE, filter: { scope: SCOPE, document: { exists: true } } });
  const latest = new Map<string, Shared>();
  for (const { place, metadata } of all) {
    const shared = sharedIn(metadata);
    if (shared.movedAt >= (latest.get(place!.document)?.movedAt ?? 0)) latest.set(place!.document, shared);
  }

  const shelved = books.peek();
  for (const book of shelved) {
    const [here, there] = [book.movedAt ?? 0, latest.get(book.id)];
    if (here > (there?.movedAt ?? 0)) {
      await publish(
        memory,
        book,
        all.filter(({ place }) => place!.document === book.id),
      );
      const isUnseen = there && there.movedAt > (book.sharedAt ?? 0);
      await changeBook(book.id, () => ({ sharedAt: here, ...(isUnseen && overruling(there, book)) }));
    } else if (there && there.movedAt > here) await changeBook(book.id, (stored) => taking(there, stored));
  }

  const absent = [...latest].filter(([id]) => !shelved.some((book) => book.id === id));
  const removed = await Promise.all(absent.map(([id]) => hasFlag(`removed:${id}`)));
  waitingBooks.value = absent.filter((_, n) => !removed[n]).map(([id, shared]) => ({ ...shared, id }));
}

let running = Promise.resolve();

/** A failure is not told: the place is on the shelf, and the next change tries again. */
export function exchangePlaces(): Promise<void> {
  if (!link.peek()?.relay || !shelfLoaded.peek()) return Promise.resolve();
  return (running = running.then(reconcile).catch(console.warn));
}

export function sharePlaces(): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  effect(() => {
    void [books.value, memoryVersion.value, shelfLoaded.value];
    if (!link.value?.relay) return void (waitingBooks.value = []);
    timer ??= setTimeout(() => {
      timer = undefined;
      void exchangePlaces();
    }, REST_MS);
  });
  // A phone may freeze the page as soon as it is put away.
  document.addEventListener("visibilitychange", () => void (document.hidden && exchangePlaces()));
}
