// What the screens share: the route, the books, the open page, the selection and the current notice.
import { signal } from "@preact/signals";
import type { Book } from "../books/book.ts";

export type { Book };

export type Route =
  { name: "library" } | { name: "read"; book: string } | { name: "memory"; id?: string } | { name: "settings" };

export interface Reading {
  book: Book;
  chapter: string;
  cfi: string;
  /** The positions at which the visible page begins and ends. */
  start: number;
  position: number;
  pageText: string;
  /** The text up to the end of the page, from a little before its start. Each character of it is one position. */
  lately: { start: number; text: string };
  /** How far the cat has read. See `Horizon`. */
  horizon: number;
  /** Keeps the cat at its horizon while the reader looks back, or takes it on to a position. */
  hold(position?: number): void;
  /** When the book was last read before this visit. */
  lastReadAt?: number;
}

export interface Mark {
  id: string;
  cfi: string;
  isNote: boolean;
}

export interface Selection {
  text: string;
  cfi: string;
  position: number;
}

export interface Destination {
  book: string;
  position?: number;
  cfi?: string;
}

export interface Notice {
  message: string;
  action?: { label: string; run: () => unknown };
}

function parseRoute(hash: string): Route {
  const [, name, encoded] = hash.split("?")[0]!.split("/");
  let id: string | undefined;
  try {
    id = encoded ? decodeURIComponent(encoded) : undefined;
  } catch {
    return { name: "library" };
  }
  if (name === "read" && id) return { name, book: id };
  if (name === "memory") return id ? { name, id } : { name };
  return { name: name === "settings" ? name : "library" };
}

export function hrefOf(to: Route): string {
  if (to.name === "library") return "#/";
  const id = to.name === "read" ? to.book : to.name === "memory" ? to.id : undefined;
  return id ? `#/${to.name}/${encodeURIComponent(id)}` : `#/${to.name}`;
}

export const route = signal<Route>(parseRoute(location.hash));
export const books = signal<Book[]>([]);
export const reading = signal<Reading | undefined>(undefined);
export const selection = signal<Selection | undefined>(undefined);
export const companionOpen = signal(false);
export const marks = signal<Mark[]>([]);
/** The mark that was clicked on the page, until the companion has shown it. */
export const soughtMark = signal<string | undefined>(undefined);
export const notice = signal<Notice | undefined>(undefined);
/** Where `goTo` wants to be. The reading screen takes it once that book is open. */
export const destination = signal<Destination | undefined>(undefined);

addEventListener("hashchange", () => {
  const next = parseRoute(location.hash);
  if (hrefOf(next) !== hrefOf(route.value)) route.value = next;
});

export function navigate(to: Route): void {
  location.hash = hrefOf(to);
  route.value = to;
}

export function goTo(to: Destination): void {
  destination.value = to;
  navigate({ name: "read", book: to.book });
}

export function clearSelection(): void {
  selection.value = undefined;
}

export function notify(message: string, action?: Notice["action"]): void {
  notice.value = { message, action };
}
