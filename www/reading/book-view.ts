// Drives foliate's renderer, and says what is on the screen in the reader's own terms: offsets, chapters and CFIs.
import type { EPUB, Target } from "foliate-js/epub.js";
import { fromRange, joinIndir } from "foliate-js/epubcfi.js";
import { Paginator } from "foliate-js/paginator.js";
import type { Mark } from "../app/state.ts";
import { type Place, splitPosition } from "../books/book.ts";
import { type Chapter, type ChapterStart, chapterStarts, contentsOf } from "../books/contents.ts";
import { SectionText } from "../books/section-text.ts";
import type { Move } from "./horizon.ts";
import { chosenStyle, defaultStyle, MARK, NOTED } from "./page-style.ts";
import { scaleFixedSizes } from "./type-scale.ts";

/** A section that is in a frame. */
export interface Frame {
  index: number;
  doc: Document;
  text: SectionText;
  starts: ChapterStart[];
  style: Element;
  marks: (Mark & { range: Range })[];
}

export interface Page {
  frame: Frame;
  start: number;
  end: number;
  cfi: string;
  chapter?: Chapter;
  /** How much of the book lies before the end of this page. Notes outside the reading order have no such place. */
  fraction?: number;
}

interface Relocation {
  reason?: string;
  index: number;
  range: Range | null;
  fraction?: number;
  size?: number;
}

export interface ViewListener {
  frame(frame: Frame): void;
  page(page: Page, move: Move | undefined): void;
}

const LAYOUT = { margin: "20px", gap: "7%", "max-inline-size": "640px", "max-block-size": "1100px" };
/** In less room, two columns, or two tiers of vertical text, have lines too short to read well. */
const TWO_COLUMNS_PX = 900;
/** Turns that may wait while a section loads. More would run on after the reader has stopped pressing. */
const WAITING_TURNS = 4;

export class BookView {
  readonly contents: Chapter[];
  readonly rightToLeft: boolean;
  page?: Page;
  readonly #epub: EPUB;
  readonly #renderer: Paginator;
  readonly #listener: ViewListener;
  readonly #frames = new WeakMap<Document, Frame>();
  readonly #resizes = new ResizeObserver(() => this.#fitColumns());
  #marks: Mark[] = [];
  /** The move that is under way, until its page has been announced. */
  #unannounced?: Move;
  #relocation?: Relocation;
  #moves: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  #closed = false;

  static async create(epub: EPUB, listener: ViewListener): Promise<BookView> {
    const fixed = epub.rendition?.layout === "pre-paginated";
    // One page at a time: of a spread, the renderer reports the right-hand page whichever is shown.
    if (fixed) epub.rendition = { ...epub.rendition, spread: "none" };
    const Renderer = fixed ? (await import("foliate-js/fixed-layout.js")).FixedLayout : Paginator;
    return new BookView(epub, new Renderer(), listener);
  }

  private constructor(epub: EPUB, renderer: Paginator, listener: ViewListener) {
    this.#epub = epub;
    this.#renderer = renderer;
    this.#listener = listener;
    this.contents = contentsOf(epub);
    this.rightToLeft = epub.dir === "rtl";
    for (const [name, value] of Object.entries(LAYOUT)) renderer.setAttribute(name, value);
    this.#resizes.observe(renderer);
    renderer.addEventListener("load", (event) => this.#adopt((event as CustomEvent).detail));
    renderer.addEventListener("relocate", (event) => {
      this.#relocation = (event as CustomEvent<Relocation>).detail;
      // The renderer turns the page by itself when a selection is dragged past its edge.
      if (this.#waiting === 0 && this.#relocation.reason === "page") this.#unannounced = "turn";
      if (this.#waiting === 0 || hasLanded(this.#relocation)) this.#announce();
    });
    renderer.open(epub);
  }

  get element(): HTMLElement {
    return this.#renderer;
  }

  get frames(): Frame[] {
    return this.#renderer.getContents().flatMap(({ doc }) => (doc && this.#frames.get(doc)) ?? []);
  }

  get moving(): boolean {
    return this.#waiting > 0;
  }

  /** Before the renderer is in the page, and once it has left, it has no width and its pages mean nothing. */
  get #laidOut(): boolean {
    return this.#renderer.clientWidth > 0;
  }

  #fitColumns(): void {
    if (!this.#laidOut) return;
    const count = this.#renderer.clientWidth < TWO_COLUMNS_PX ? "1" : "2";
    if (this.#renderer.getAttribute("max-column-count") !== count)
      this.#renderer.setAttribute("max-column-count", count);
  }

  #adopt({ doc, index }: { doc: Document; index: number }): void {
    const root = doc.documentElement;
    root.lang ||= root.getAttribute("xml:lang") ?? [this.#epub.metadata.language].flat()[0] ?? "";
    const [before, style] = [doc.createElement("style"), doc.createElement("style")];
    if (this.#renderer instanceof Paginator) {
      scaleFixedSizes(doc);
      before.textContent = defaultStyle();
    }
    style.textContent = this.#style();
    doc.head?.prepend(before);
    doc.head?.append(style);
    const text = new SectionText(doc);
    const frame = { index, doc, text, style, marks: [], starts: chapterStarts(this.contents, index, doc, text) };
    this.#frames.set(doc, frame);
    this.#drawMarks(frame);
    this.#listener.frame(frame);
  }

  #announce(): void {
    if (this.#closed || !this.#laidOut || !this.#relocation) return;
    const { index, range, fraction = 0, size = 1 } = this.#relocation;
    const frame = this.frames.find((shown) => shown.index === index);
    if (!frame || (range && range.startContainer.ownerDocument !== frame.doc)) return;
    const [start, end] = range ? frame.text.offsetsOf(range) : [0, frame.text.text.length];
    // A chapter that opens on this page names it.
    const opening = frame.starts.slice(1).find(({ offset }) => offset >= start - 1 && offset < end);
    const { chapter } = opening ?? frame.starts.findLast(({ offset }) => offset <= start) ?? {};
    const within = Number.isFinite(fraction + size) ? fraction + size : 1;
    const cfi = this.cfiOf(frame, range);
    this.page = { frame, start, end, cfi, chapter, fraction: this.#fractionAt(index, within) };
    const move = this.#unannounced;
    this.#unannounced = undefined;
    this.#listener.page(this.page, move);
  }

  #fractionAt(index: number, within: number): number | undefined {
    if (this.#epub.sections[index]?.linear === "no") return undefined;
    let [read, total] = [0, 0];
    for (const [n, { size, linear }] of this.#epub.sections.entries()) {
      if (linear === "no") continue;
      total += size;
      if (n <= index) read += n < index ? size : size * within;
    }
    return total > 0 ? Math.min(1, Number((read / total).toFixed(6))) : 0;
  }

  /** The renderer drops a move that comes during another, so they take turns here. */
  #move(move: Move, run: () => Promise<void>): Promise<void> {
    this.#waiting++;
    const moved = this.#moves
      .then(() => {
        this.#unannounced = move;
        return this.#closed ? undefined : run();
      })
      .finally(() => {
        this.#waiting--;
        this.#announce();
      });
    this.#moves = moved.catch(() => {});
    return moved;
  }

  async turn(step: 1 | -1): Promise<void> {
    if (this.#waiting > WAITING_TURNS) return;
    await this.#move("turn", () => (step > 0 ? this.#renderer.next() : this.#renderer.prev()));
  }

  /** With no target, shows the first page. An anchor that cannot be found is the start of its section. */
  show(target: Target | undefined, move: Move): Promise<void> {
    const first = this.#epub.sections.findIndex(({ linear }) => linear !== "no");
    const index = target?.index ?? Math.max(0, first);
    this.#fitColumns();
    return this.#move(move, () => this.#renderer.goTo({ index, anchor: (doc) => openingOf(anchorIn(doc, target)) }));
  }

  cfiOf({ index }: Frame, range: Range | null): string {
    const section = this.#epub.sections[index]!.cfi;
    return range ? joinIndir(section, fromRange(range)) : section;
  }

  /** A CFI may come from an imported memory, so it may be anything. */
  targetOfCfi(cfi: string): Target | undefined {
    try {
      const target = this.#epub.resolveCFI(cfi);
      return this.#epub.sections[target.index] && target;
    } catch {
      return undefined;
    }
  }

  /** Its own text if it has that. Otherwise near enough: the page that ends about so far through the book. */
  targetOfPlace({ cfi, fraction }: Pick<Place, "cfi" | "fraction">): Target | undefined {
    if (cfi) return this.targetOfCfi(cfi);
    const index = this.#epub.sections.findIndex((_, n) => (this.#fractionAt(n, 1) ?? -1) >= fraction);
    const [start = 0, end = 1] = [this.#fractionAt(index, 0), this.#fractionAt(index, 1)];
    return index < 0 ? undefined : { index, anchor: () => (fraction - start) / (end - start) || 0 };
  }

  /** A position is where something ends, so its page is the one with the last letter before it. */
  targetOfPosition(position: number): Target | undefined {
    const { section, offset } = splitPosition(position);
    const anchor = (doc: Document) => {
      const text = this.#frames.get(doc)?.text;
      const end = text?.text.slice(0, offset).trimEnd().length ?? 0;
      return text?.rangeOf(end - 1, end) ?? 0;
    };
    return this.#epub.sections[section] && { index: section, anchor };
  }

  #style(): string {
    return chosenStyle(!(this.#renderer instanceof Paginator));
  }

  restyle(): void {
    const css = this.#style();
    for (const { style } of this.frames) style.textContent = css;
  }

  setMarks(marks: Mark[]): void {
    this.#marks = marks;
    for (const frame of this.frames) this.#drawMarks(frame);
  }

  #drawMarks(frame: Frame): void {
    frame.marks = this.#marks.flatMap((mark) => {
      const target = this.targetOfCfi(mark.cfi);
      const range = target?.index === frame.index && anchorIn(frame.doc, target);
      return typeof range === "object" && "collapsed" in range ? [{ ...mark, range }] : [];
    });
    const host = frame.doc.defaultView;
    if (!host?.Highlight) return;
    const draw = (name: string, marks: Frame["marks"]) =>
      host.CSS.highlights.set(name, new host.Highlight(...marks.map(({ range }) => range)));
    draw(MARK, frame.marks);
    draw(
      NOTED,
      frame.marks.filter(({ isNote }) => isNote),
    );
  }

  close(): void {
    this.#closed = true;
    this.#resizes.disconnect();
    if (this.#renderer.getContents().length > 0) this.#renderer.destroy();
    this.#renderer.remove();
  }
}

/** The mark under a point of a frame. A note goes before a highlight of the same words. */
export function markAt(
  { marks }: Frame,
  { clientX: x, clientY: y }: Pick<Touch, "clientX" | "clientY">,
): Mark | undefined {
  const holds = ({ left, right, top, bottom }: DOMRect) => x >= left && x <= right && y >= top && y <= bottom;
  const under = marks.filter(({ range }) => [...range.getClientRects()].some(holds));
  return under.find(({ isNote }) => isNote) ?? under[0];
}

/**
 * On its way to another section, the renderer passes through pages that nobody sees. They must not count as read. But
 * a page that a move ends on counts at once: the move resolves only after a pause, in which the reader may leave.
 */
function hasLanded({ reason, fraction = 0 }: Relocation): boolean {
  return (reason === "page" || reason === "navigation") && fraction >= 0 && fraction < 1;
}

function anchorIn(doc: Document, target?: Target): Range | Element | number {
  try {
    return target?.anchor?.(doc) ?? 0;
  } catch {
    return 0;
  }
}

/** When a section's heading starts a new page, WebKit leaves the top of the section's own box on the page before. */
function openingOf(anchor: Range | Element | number): Range | Element | number {
  if (typeof anchor === "number" || "collapsed" in anchor) return anchor;
  const first = [...anchor.childNodes].find((node) => node.nodeType === Node.ELEMENT_NODE || node.textContent?.trim());
  const child = anchor.firstElementChild;
  return child && child === first && child.getBoundingClientRect().height > 0 ? openingOf(child) : anchor;
}
