// One visit to a book, from opening to leaving: it ties the view to the shared state, the shelf and the memory.
import { effect, signal, untracked } from "@preact/signals";
import type { EPUB, Target } from "foliate-js/epub.js";
import { stepTypeSize } from "../app/appearance.ts";
import { getMemory, memory } from "../app/memory.ts";
import { messageOf, report } from "../app/report.ts";
import { clearSelection, destination, marks, notify, reading, selection } from "../app/state.ts";
import { type Book, positionOf } from "../books/book.ts";
import { resolveLink } from "../books/contents.ts";
import { openPublication } from "../books/publication.ts";
import { linkTarget } from "../books/sanitize.ts";
import { keepPlace, takeBook } from "../books/shelf.ts";
import { reading as words } from "../languages/words.ts";
import { noticeDrag } from "../library/DropZone.tsx";
import { noticeText } from "../model/offer.ts";
import { BookView, type Frame, type Page } from "./book-view.ts";
import { indexBook } from "./indexing.ts";
import { type Commands, onKey, watchTouches } from "./input.ts";
import { deselect, selectedRange, selectSentence, watchSelection } from "./selecting.ts";

/** A link often leads to a note at the back of the book. Only reading on from there makes that the furthest place. */
const TURNS_AFTER_LINK = 3;

export class Visit {
  readonly book = signal<Book | undefined>(undefined);
  readonly page = signal<Page | undefined>(undefined);
  readonly problem = signal<string | undefined>(undefined);
  readonly panel = signal<"contents" | "appearance" | undefined>(undefined);
  /** The share of the book that has been given to the memory. */
  readonly indexed = signal(0);
  view?: BookView;
  readonly #leaving = new AbortController();
  #furthest = 0;
  #turnsOwed = 0;

  readonly commands: Commands = {
    turn: (step, held) => {
      if (!this.view || (held && this.view.moving)) return;
      if (step > 0) this.#turnsOwed--;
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

  show(target: Target | undefined, turnsOwed = 0): void {
    if (!target) return;
    this.#turnsOwed = turnsOwed;
    clearSelection();
    this.view?.show(target).catch(report);
  }

  #onLeave(undo: () => void): void {
    this.#leaving.signal.addEventListener("abort", undo);
  }

  async #open(id: string, host: HTMLElement): Promise<void> {
    const { signal: left } = this.#leaving;
    const { book, file } = await takeBook(id);
    this.book.value = book;
    this.#furthest = book.furthest;
    const epub = await openPublication(file);
    const view: BookView = await BookView.create(epub, {
      frame: (frame) => this.#listenTo(frame, view, epub, host),
      page: (page) => this.#arrive(book, page),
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
    this.#onLeave(effect(() => view.setMarks(marks.value.map(({ cfi }) => cfi))));
    this.#onLeave(effect(() => void (selection.value || deselect(view))));

    await view.show(this.#takeDestination(book, view) ?? (book.cfi ? view.targetOfCfi(book.cfi) : undefined));
    if (left.aborted) return;
    this.#onLeave(destination.subscribe(() => untracked(() => this.show(this.#takeDestination(book, view)))));
    this.#onLeave(effect(() => focusMemory()));
    await this.#index(book, epub);
  }

  async #index(book: Book, epub: EPUB): Promise<void> {
    const { signal: left } = this.#leaving;
    try {
      await getMemory();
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

  #arrive(book: Book, page: Page): void {
    const previous = this.page.peek();
    const fraction = page.fraction ?? previous?.fraction ?? book.fraction;
    if (previous?.cfi === page.cfi && previous.fraction === fraction) return;
    const position = positionOf(page.frame.index, page.end);
    if (this.#turnsOwed <= 0) this.#furthest = Math.max(this.#furthest, position);
    const place = { cfi: page.cfi, fraction, furthest: this.#furthest };
    const pageText = page.frame.text.quote(page.start, page.end);
    this.page.value = { ...page, fraction };
    reading.value = {
      book,
      chapter: page.chapter?.label ?? "",
      position,
      pageText,
      lastReadAt: book.lastReadAt,
      furthest: this.#furthest,
    };
    noticeText(pageText);
    keepPlace(book.id, place).catch(() => notify(words.notKept));
  }

  #listenTo(frame: Frame, view: BookView, epub: EPUB, host: HTMLElement): void {
    const inner = frame.doc.defaultView!;
    const element = inner.frameElement as HTMLIFrameElement;
    element.title = words.pages;
    inner.addEventListener("keydown", (event) => onKey(event, this.commands), { capture: true });
    inner.addEventListener("dragenter", noticeDrag);
    inner.addEventListener("click", (event) => {
      const link = (event.target as Element).closest?.("[data-link]");
      if (!link) return;
      event.preventDefault();
      this.#follow(linkTarget(link) ?? "", frame, view, epub);
    });
    watchSelection(view, frame);
    watchTouches(inner, this.commands, {
      across(x) {
        // A fixed layout's frame is scaled.
        const { left, width } = element.getBoundingClientRect();
        return across(host, left + (x * width) / element.offsetWidth);
      },
      selecting: () => selectedRange(frame) !== undefined,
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
    this.show(target, TURNS_AFTER_LINK);
    notify(words.followedLink, { label: words.goBack, run: () => this.show(from) });
  }
}

function across(host: HTMLElement, clientX: number): number {
  const { left, width } = host.getBoundingClientRect();
  return (clientX - left) / width;
}

/** Tells the memory which passages to embed first. It is only a hint, so a failure costs nothing but order. */
function focusMemory(): void {
  const here = reading.value;
  if (here) memory.value?.focus({ document: here.book.id, position: here.position }).catch(console.warn);
}
