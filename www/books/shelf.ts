// Keeps books and their files in IndexedDB, and the `books` signal in step with it.
import { signal } from "@preact/signals";
import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { books } from "../app/state.ts";
import { books as words } from "../languages/words.ts";
import { type Book, isSameText, type TextForm } from "./book.ts";
import { describe, namesOf } from "./describe.ts";
import { BookError } from "./limits.ts";
import { openPublication } from "./publication.ts";

interface Shelf extends DBSchema {
  books: { key: string; value: Book };
  files: { key: string; value: Blob };
  flags: { key: Flag; value: true };
}

/** That the story was given in a language, or that a book was removed. Format 1 had only "storyAdded". */
type Flag = "storyAdded" | `storyAdded:${string}` | `removed:${string}`;

export const shelfLoaded = signal(false);

let opening: Promise<IDBPDatabase<Shelf>> | undefined;

function database(): Promise<IDBPDatabase<Shelf>> {
  const forget = () => (opening = undefined);
  return (opening ??= openDB<Shelf>("inglenook", 1, {
    upgrade(created) {
      created.createObjectStore("books", { keyPath: "id" });
      created.createObjectStore("files");
      created.createObjectStore("flags");
    },
    // Safari drops idle connections.
    terminated: forget,
  }).catch((cause) => {
    void forget();
    throw new BookError(words.noStorage, { cause });
  }));
}

/** Format 1 has no `movedAt`. It kept the place at every visit. */
const upgraded = (book: Book): Book => ({ ...book, movedAt: book.movedAt ?? (book.cfi ? book.lastReadAt : undefined) });

export async function refresh(): Promise<void> {
  const all = (await (await database()).getAll("books")).map(upgraded);
  books.value = all.toSorted((a, b) => (b.lastReadAt ?? b.addedAt) - (a.lastReadAt ?? a.addedAt));
}

export const hasFlag = async (flag: Flag) => (await (await database()).get("flags", flag)) === true;

export async function setFlag(flag: Flag, is: boolean): Promise<void> {
  const shelf = await database();
  await (is ? shelf.put("flags", true, flag) : shelf.delete("flags", flag));
}

/** A file that is already on the shelf keeps its record, and so its place. */
export async function addBook(file: File): Promise<Book> {
  const book = await describe(file);
  // A copy, because a File may be only a reference to something that its owner later moves.
  const bytes = new Blob([await file.arrayBuffer()]);
  const change = (await database()).transaction(["books", "files"], "readwrite");
  const write = async () => {
    if (await change.objectStore("books").getKey(book.id)) return;
    await Promise.all([change.objectStore("books").put(book), change.objectStore("files").put(bytes, book.id)]);
  };
  await Promise.all([write(), change.done]).catch((cause) => {
    throw new BookError(change.error?.name === "QuotaExceededError" ? words.full : words.noStorage, { cause });
  });
  await refresh();
  return book;
}

export async function takeBook(id: string): Promise<{ book: Book; file: Blob }> {
  const shelf = await database();
  const [book, file] = await Promise.all([shelf.get("books", id), shelf.get("files", id)]);
  if (!book || !file) throw new BookError(words.missing);
  return { book: upgraded(book), file };
}

/** `changes` is given the stored record, because another tab may have changed it. A removed book stays away. */
export async function changeBook(id: string, changes: (stored: Book) => Partial<Book> | undefined): Promise<void> {
  const change = (await database()).transaction("books", "readwrite");
  const write = async () => {
    const found = await change.store.get(id);
    const stored = found && upgraded(found);
    const changed = stored && changes(stored);
    if (!changed) return;
    const next = { ...stored, ...changed };
    await change.store.put(
      isSameText(next, stored) ? { ...next, furthest: Math.max(stored.furthest, next.furthest) } : next,
    );
  };
  await Promise.all([write(), change.done]);
  await refresh();
}

/** Later than the last move, even if that was made on a device whose clock is ahead. */
export const nextMove = ({ movedAt = 0 }: Book) => Math.max(Date.now(), movedAt + 1);

/** The changes for reading a text file in another way. Its positions shift, so only the share that was read is kept. */
export const rereading = (stored: Book, form: TextForm): Partial<Book> => ({
  ...form,
  cfi: undefined,
  furthest: 0,
  held: 0,
  turnsOwed: 0,
  overruled: undefined,
  movedAt: stored.movedAt && nextMove(stored),
});

/** Reads a text file in another encoding, or with `undefined`, in the one that is detected. */
export async function chooseEncoding(id: string, encoding: string | undefined): Promise<void> {
  const { book, file } = await takeBook(id);
  const names = namesOf(await openPublication(file, { ...book, encoding }), book.title);
  await changeBook(id, (stored) => ({ ...names, ...rereading(stored, { encoding }) }));
}

export async function removeBook(id: string): Promise<void> {
  const change = (await database()).transaction(["books", "files"], "readwrite");
  await Promise.all([change.objectStore("books").delete(id), change.objectStore("files").delete(id), change.done]);
  await setFlag(`removed:${id}`, true);
  await refresh();
}
