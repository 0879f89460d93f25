// The styles that the reader puts around a book's own.
import { dark, token, typeSize } from "../app/appearance.ts";

/** The names of the CSS highlights that draw all marks, and those with a note. */
export const MARK = "mark";
export const NOTED = "noted";

/** Goes before the book's styles, which may overrule it. */
export function defaultStyle(): string {
  return `
    html { font-family: ${token("serif")}; line-height: 1.6; hanging-punctuation: allow-end; }
    /* The generic family lets the browser choose the face, and so the glyph forms, for the language. */
    :where(:lang(zh), :lang(ja), :lang(ko)):where(html, [lang]) { font-family: serif; line-height: 1.85; }
    :where(p:lang(zh), p:lang(ja)) { text-align: justify; line-break: strict; }
    p { hyphens: auto; }
    pre { white-space: pre-wrap; }`;
}

/** Goes after the book's styles. A fixed layout keeps its own colours and sizes. */
export function chosenStyle(fixedLayout: boolean): string {
  const marks = `
    html { touch-action: pinch-zoom; }
    ::highlight(${MARK}) { background-color: ${token("highlight")}; color: ${token("ink")}; }
    ::highlight(${NOTED}) { text-decoration: underline dotted ${token("accent")} 2px; }
    ::selection { background-color: color-mix(in srgb, ${token("accent")} 28%, transparent); }`;
  if (fixedLayout) return marks;
  const night = `
    body * { color: inherit !important; background-color: transparent !important; }
    body img { background-color: ${token("ink")} !important; }`;
  return `${marks}
    html { font-size: ${typeSize.value}px !important; color-scheme: ${dark.value ? "dark" : "light"}; }
    body { font-size: 1rem !important; }
    html, body { color: ${token("ink")} !important; background: none !important; }
    ${dark.value ? night : ""}
    body a:any-link { color: ${token("accent")} !important; }`;
}
