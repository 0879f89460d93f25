// Reads the lines of a text file as a title, an author, headings and paragraphs.
//
// Places and marks count the sections and characters that these rules make. A change of rule needs a new `Book.layout`.
import { findHeadings, HEADING_LENGTH, mayBeHeading, withoutMarkdown } from "./headings.ts";
import { endsSentence, findRunOns, glueBetween } from "./wrapping.ts";

export interface Line {
  text: string;
  isHeading: boolean;
  /** What joins it to the line above. Absent at the start of a paragraph. */
  glue?: string;
}

export interface TextLayout {
  title: string;
  author?: string;
  lines: Line[];
}

const BYLINE = /^(?:(?:作\s*者|著\s*者|author)\s*[:：]\s*|by\s+(?=\p{Lu}))(.{1,40})(?<![.。])$/iu;

export function layOut(all: string[]): TextLayout {
  const [first = "", second, third = ""] = all.slice(0, 3).map((line) => line.trim());
  const author = BYLINE.exec(second || third)?.[1];
  const isTitle = first.length <= HEADING_LENGTH && !mayBeHeading(first) && !/[.。]$/.test(first);
  const title = isTitle && (second === "" || author) ? first : "";

  const indented = title ? all.slice(1) : all;
  const texts = indented.map((line) => line.trim());
  const runsOn = findRunOns(indented);
  const headings = findHeadings(texts, (n) => runsOn(n) && !endsSentence(texts[n - 1]!));
  const lines = texts.map((text, n): Line => {
    if (headings.has(n)) return { text: withoutMarkdown(text), isHeading: true };
    const isJoined = runsOn(n) && !headings.has(n - 1);
    return { text, isHeading: false, glue: isJoined ? glueBetween(texts[n - 1]!, text) : undefined };
  });
  return { title, author: title && author, lines };
}
