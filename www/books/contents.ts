// A book's table of contents as a flat list, and where its chapters start in a section's text.
import type { EPUB, Target, TocItem } from "foliate-js/epub.js";
import type { SectionText } from "./section-text.ts";

export interface Chapter {
  label: string;
  depth: number;
  /** Absent from a heading that only groups other entries. */
  target?: Target;
}

export interface ChapterStart {
  offset: number;
  chapter?: Chapter;
}

export function resolveLink(epub: EPUB, href: string): Target | undefined {
  try {
    const target = epub.resolveHref(href);
    return target && epub.sections[target.index] ? target : undefined;
  } catch {
    return undefined;
  }
}

export function contentsOf(epub: EPUB): Chapter[] {
  const flatten = (items: TocItem[], depth: number): Chapter[] =>
    items.flatMap(({ label, href, subitems }) => [
      { label: label?.trim() ?? "", depth, target: href ? resolveLink(epub, href) : undefined },
      ...flatten(subitems ?? [], depth + 1),
    ]);
  return flatten(epub.toc ?? [], 0).filter(({ label }) => label !== "");
}

/** In order. The first is at offset 0: the chapter that runs on from an earlier section. */
export function chapterStarts(contents: Chapter[], index: number, doc: Document, text: SectionText): ChapterStart[] {
  const starts: ChapterStart[] = [];
  let earlier: Chapter | undefined;
  for (const chapter of contents) {
    const { target } = chapter;
    if (!target || target.index > index) continue;
    if (target.index < index) {
      if (target.index >= (earlier?.target?.index ?? 0)) earlier = chapter;
      continue;
    }
    const anchor = target.anchor?.(doc);
    const isElement = typeof anchor === "object" && anchor !== null && "nodeType" in anchor;
    starts.push({ chapter, offset: isElement ? text.offsetAt(anchor, 0) : 0 });
  }
  return [{ offset: 0, chapter: earlier }, ...starts.toSorted((a, b) => a.offset - b.offset)];
}
