// Keeps books and their files in IndexedDB, and the `books` signal in step with it.
import { signal } from "@preact/signals";
import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { books } from "../app/state.ts";
import { language } from "../languages/choice.ts";
import { books as words } from "../languages/words.ts";
import type { Book } from "./book.ts";
import { describe } from "./describe.ts";
import { BookError } from "./limits.ts";

interface Shelf extends DBSchema {
  books: { key: string; value: Book };
  files: { key: string; value: Blob };
  flags: { key: "storyAdded"; value: true };
}

const STORIES = import.meta.glob<string>("../story/*.txt", { query: "?raw", import: "default" });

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

async function refresh(): Promise<void> {
  const all = await (await database()).getAll("books");
  books.value = all.toSorted((a, b) => (b.lastReadAt ?? b.addedAt) - (a.lastReadAt ?? a.addedAt));
}

/** Reads the shelf. The first time, it puts the story there, in the reader's language. */
export async function loadShelf(): Promise<void> {
  try {
    if (!(await (await database()).get("flags", "storyAdded"))) {
      const story = await (
        STORIES[`../story/${language.peek().tag.toLowerCase()}.txt`] ?? STORIES["../story/en.txt"]!
      )();
      await addBook(new File([story], "story.txt"));
      await (await database()).put("flags", true, "storyAdded");
    }
  } finally {
    await refresh().finally(() => (shelfLoaded.value = true));
  }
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
  return { book, file };
}

export async function keepPlace(id: string, place: Pick<Book, "cfi" | "fraction" | "furthest">): Promise<void> {
  const change = (await database()).transaction("books", "readwrite");
  const write = async () => {
    // Another tab may have removed the book, or read further.
    const stored = await change.store.get(id);
    if (!stored) return;
    const furthest = Math.max(stored.furthest, place.furthest);
    await change.store.put({ ...stored, ...place, furthest, lastReadAt: Date.now() });
  };
  await Promise.all([write(), change.done]);
  await refresh();
}

export async function removeBook(id: string): Promise<void> {
  const change = (await database()).transaction(["books", "files"], "readwrite");
  await Promise.all([change.objectStore("books").delete(id), change.objectStore("files").delete(id), change.done]);
  await refresh();
}
