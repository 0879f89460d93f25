// One visit to a book, from opening to leaving: it ties the view to the shared state, the shelf and the memory.
import { effect, signal, untracked } from "@preact/signals";
import type { EPUB, Target } from "foliate-js/epub.js";
import { stepTypeSize } from "../app/appearance.ts";
import { memory } from "../app/memory.ts";
import { messageOf, report } from "../app/report.ts";
import { books, clearSelection, destination, marks, notify, reading, selection, soughtMark } from "../app/state.ts";
import { type Book, type Place, positionOf } from "../books/book.ts";
import { resolveLink } from "../books/contents.ts";
import { openPublication } from "../books/publication.ts";
import { linkTarget } from "../books/sanitize.ts";
import { changeBook, nextMove, rereading, takeBook } from "../books/shelf.ts";
import { reading as words } from "../languages/words.ts";
import { noticeDrag } from "../library/DropZone.tsx";
import { noticeText } from "../model/offer.ts";
import { BookView, type Frame, markAt, type Page } from "./book-view.ts";
import { Horizon, type Move } from "./horizon.ts";
import { hasFormat1Marks, indexBook } from "./indexing.ts";
import { type Commands, onKey, watchTouches } from "./input.ts";
import { deselect, selectedRange, selectSentence, watchSelection } from "./selecting.ts";

/** In characters, more than a passage of the memory. The memory shows a passage only once all of it has been read. */
const LATELY = 1200;

export class Visit {
  readonly book = signal<Book | undefined>(undefined);
  readonly page = signal<Page | undefined>(undefined);
  readonly problem = signal<string | undefined>(undefined);
  readonly panel = signal<"contents" | "appearance" | undefined>(undefined);
  /** The share of the book that has been given to the memory. */
  readonly indexed = signal(0);
  view?: BookView;
  readonly #leaving = new AbortController();
  #horizon = new Horizon();
  /** The time of the latest move that this window knows of. */
  #movedAt = 0;
  #hasMoved = false;

  readonly commands: Commands = {
    turn: (step, held) => {
      if (!this.view || (held && this.view.moving)) return;
      clearSelection();
      this.view.turn(step).catch(report);
    },
    turnToward: (side, held) => this.commands.turn((side === "left") === this.view?.rightToLeft ? 1 : -1, held),
    contents: () => (this.panel.value = "contents"),
    resize: stepTypeSize,
    selectSentence: (extend) => this.view && selectSentence(this.view, extend),
    escape: clearSelection,
  };

  start(id: string, host: HTMLElement): void {
    this.#open(id, host).catch((error) => (this.problem.value = messageOf(error)));
  }

  leave(): void {
    this.#leaving.abort();
    reading.value = undefined;
    clearSelection();
  }

  show(target: Target | undefined, move: Move): void {
    if (!target) return;
    clearSelection();
    this.view?.show(target, move).catch(report);
  }

  #onLeave(undo: () => void): void {
    this.#leaving.signal.addEventListener("abort", undo);
  }

  async #open(id: string, host: HTMLElement): Promise<void> {
    const { signal: left } = this.#leaving;
    const { book, file } = await takeBook(id);
    this.book.value = book;
    this.#horizon = new Horizon(book);
    this.#movedAt = book.movedAt ?? 0;
    const epub = await openPublication(file, book);
    const view: BookView = await BookView.create(epub, {
      frame: (frame) => this.#listenTo(frame, view, epub, host),
      page: (page, move) => this.#arrive(book, page, move),
    });
    const close = () => {
      view.close();
      epub.destroy();
    };
    if (left.aborted) return close();
    this.view = view;
    host.append(view.element);
    this.#onLeave(close);
    watchTouches(host, this.commands, { across: (x) => across(host, x), selecting: () => false });
    this.#onLeave(effect(() => view.restyle()));
    this.#onLeave(effect(() => view.setMarks(marks.value)));
    this.#onLeave(effect(() => void (selection.value || deselect(view))));

    const wanted = this.#takeDestination(book, view);
    await view.show(wanted ?? (book.movedAt ? view.targetOfPlace(book) : undefined), wanted ? "glance" : "open");
    if (left.aborted) return;
    this.#onLeave(destination.subscribe(() => untracked(() => this.show(this.#takeDestination(book, view), "glance"))));
    const shelved = (all: Book[]) => all.find((other) => other.id === id);
    this.#onLeave(books.subscribe((all) => this.#followShelf(shelved(all), view)));
    this.#onLeave(effect(() => focusMemory()));
    await this.#index(book, epub);
  }

  async #index(book: Book, epub: EPUB): Promise<void> {
    const { signal: left } = this.#leaving;
    try {
      if (await hasFormat1Marks(book)) {
        return await changeBook(book.id, (stored) => rereading(stored, { layout: undefined }));
      }
      await indexBook(book, epub, {
        currentSection: () => this.page.peek()?.frame.index ?? 0,
        onProgress: (share) => (this.indexed.value = share),
        signal: left,
      });
    } catch (error) {
      this.indexed.value = 1;
      if (!left.aborted) notify(words.notIndexed(messageOf(error)));
    }
  }

  #takeDestination(book: Book, view: BookView): Target | undefined {
    const wanted = destination.peek();
    if (wanted?.book !== book.id) return undefined;
    destination.value = undefined;
    const byCfi = wanted.cfi ? view.targetOfCfi(wanted.cfi) : undefined;
    return byCfi ?? (wanted.position === undefined ? undefined : view.targetOfPosition(wanted.position));
  }

  /** Another window or device has moved on. A reader who has not begun here is taken there, and any other is asked. */
  #followShelf(stored: Book | undefined, view: BookView): void {
    if (!stored) return;
    const go = (place: Omit<Place, "furthest">, move: Move) => {
      this.#horizon = new Horizon(place);
      this.show(view.targetOfPlace(place), move);
    };
    const offer = (place: Omit<Place, "furthest">) =>
      notify(words.movedElsewhere(Math.floor(place.fraction * 100)), {
        label: words.goThere,
        run: () => go(place, "turn"),
      });
    const { overruled, movedAt = 0 } = stored;
    const isNews = movedAt > this.#movedAt && stored.cfi !== view.page?.cfi;
    this.#movedAt = Math.max(this.#movedAt, movedAt);
    if (overruled) changeBook(stored.id, () => ({ overruled: undefined })).catch(report);
    if (isNews && this.#hasMoved) return offer(stored);
    if (isNews) go(stored, "open");
    if (overruled) offer(overruled);
  }

  #arrive(book: Book, page: Page, move: Move | undefined): void {
    const previous = this.page.peek();
    const fraction = page.fraction ?? previous?.fraction ?? book.fraction;
    if (!move && previous?.cfi === page.cfi && previous.fraction === fraction) return;
    const { frame, cfi } = page;
    const [start, position] = [positionOf(frame.index, page.start), positionOf(frame.index, page.end)];
    this.#horizon.arrive({ start, end: position }, move);
    const pageText = frame.text.quote(page.start, page.end);
    const from = frame.text.text.lastIndexOf("\n", page.start) + 1;
    const lately = Math.max(from, page.start - LATELY);
    this.page.value = { ...page, fraction };
    reading.value = {
      book,
      chapter: page.chapter?.label ?? "",
      cfi,
      start,
      position,
      pageText,
      lately: { start: positionOf(frame.index, lately), text: frame.text.text.slice(lately, page.end) },
      horizon: this.#horizon.position,
      hold: (further) => this.#hold(book, further),
      lastReadAt: book.lastReadAt,
    };
    noticeText(pageText);
    if (move === "open") this.#keep(book, (stored) => (stored.movedAt ? {} : { fraction }));
    else if (move && move !== "glance") this.#keepPlace(book, { cfi, fraction });
  }

  #hold(book: Book, position: number | undefined): void {
    this.#horizon.hold(position);
    this.#hasMoved = true;
    const { held } = this.#horizon.state;
    const here = reading.peek();
    if (here?.book === book) reading.value = { ...here, horizon: this.#horizon.position };
    this.#keep(book, () => ({ held }));
  }

  #keepPlace(book: Book, place: Pick<Book, "cfi" | "fraction">): void {
    const { state } = this.#horizon;
    this.#hasMoved = true;
    this.#keep(book, (stored) => ({ ...place, ...state, movedAt: (this.#movedAt = nextMove(stored)) }));
  }

  #keep({ id }: Book, changes: (stored: Book) => Partial<Book>): void {
    const seen = { furthest: this.#horizon.position, lastReadAt: Date.now() };
    changeBook(id, (stored) => ({ ...seen, ...changes(stored) })).catch(() => notify(words.notKept));
  }

  #listenTo(frame: Frame, view: BookView, epub: EPUB, host: HTMLElement): void {
    const inner = frame.doc.defaultView!;
    const element = inner.frameElement as HTMLIFrameElement;
    element.title = words.pages;
    inner.addEventListener("keydown", (event) => onKey(event, this.commands), { capture: true });
    inner.addEventListener("dragenter", noticeDrag);
    inner.addEventListener("click", (event) => {
      const link = (event.target as Element).closest?.("[data-link]");
      if (link) {
        event.preventDefault();
        this.#follow(linkTarget(link) ?? "", frame, view, epub);
      } else if (!view.moving && !selectedRange(frame)) soughtMark.value = markAt(frame, event)?.id;
    });
    inner.addEventListener("mousemove", (event) => {
      frame.doc.documentElement.style.cursor = markAt(frame, event) ? "pointer" : "";
    });
    watchSelection(view, frame);
    watchTouches(inner, this.commands, {
      across(x) {
        // A fixed layout's frame is scaled.
        const { left, width } = element.getBoundingClientRect();
        return across(host, left + (x * width) / element.offsetWidth);
      },
      selecting: () => selectedRange(frame) !== undefined,
      isOnNote: (touch) => markAt(frame, touch)?.isNote ?? false,
    });
  }

  #follow(href: string, frame: Frame, view: BookView, epub: EPUB): void {
    if (/^https?:/i.test(href) && URL.canParse(href)) {
      const run = () => open(href, "_blank", "noopener,noreferrer");
      return notify(words.leavesBook(new URL(href).host), { label: words.openLink, run });
    }
    const target = resolveLink(epub, epub.sections[frame.index]!.resolveHref(href));
    if (!target) return notify(words.brokenLink);
    const from = view.page && view.targetOfCfi(view.page.cfi);
    this.show(target, "link");
    notify(words.followedLink, { label: words.goBack, run: () => this.show(from, "link") });
  }
}

function across(host: HTMLElement, clientX: number): number {
  const { left, width } = host.getBoundingClientRect();
  return (clientX - left) / width;
}

/** Tells the memory which passages to embed first. It is only a hint, so a failure costs nothing but order. */
function focusMemory(): void {
  const here = reading.value;
  if (here) memory.value?.focus({ document: here.book.id, position: here.position }).catch(() => {});
}
