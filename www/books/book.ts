// What the library knows about a book, and how a position in one is numbered.

/** How a text file becomes pages. Positions in it mean the same only where this is the same. */
export interface TextForm {
  /** The reader's own choice. Without one, it is detected. */
  encoding?: string;
  /** The rules for headings and paragraphs. Absent for those of format 1. */
  layout?: 2;
}

export const isSameText = (a: TextForm, b: TextForm) => a.encoding === b.encoding && a.layout === b.layout;

/** Where the reader is in a book. Only their own moves change it. */
export interface Place {
  /** The text that was on the page. Without it, `fraction` says where to open. */
  cfi?: string;
  /** How far through the book that page is, from 0 to 1. */
  fraction: number;
  /** The furthest position that has been on the screen. */
  furthest: number;
  /** Where the cat is held, and how many pages must be turned before it follows a link. See `Horizon`. */
  held?: number;
  turnsOwed?: number;
  movedAt?: number;
}

export interface Book extends TextForm, Place {
  /** From the file's bytes, so that the same file is the same book on every device. */
  id: string;
  title: string;
  author: string;
  language?: string;
  format: "epub" | "text";
  cover?: Blob;
  addedAt: number;
  lastReadAt?: number;
  /** The `movedAt` of the last place that was sent to other devices, or taken from one. */
  sharedAt?: number;
  /** A place further on, which a later move on another device has overruled. It is offered once. */
  overruled?: Pick<Place, "cfi" | "fraction">;
}

/** More than the UTF-16 length of any section that the reader accepts. */
const SECTION_SPAN = 1e7;

export function positionOf(section: number, offset: number): number {
  return section * SECTION_SPAN + offset;
}

export function splitPosition(position: number): { section: number; offset: number } {
  return { section: Math.floor(position / SECTION_SPAN), offset: position % SECTION_SPAN };
}
