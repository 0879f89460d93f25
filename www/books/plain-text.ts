// Presents a text file as the files of an EPUB, so that everything after this knows one format.
import type { Files } from "foliate-js/epub.js";
import { guessLanguage } from "../languages/guess.ts";
import { books as words } from "../languages/words.ts";
import type { TextForm } from "./book.ts";
import { decode } from "./decode.ts";
import { layOutAsFormat1 } from "./format1-layout.ts";
import { BookError } from "./limits.ts";
import { layOut, type Line } from "./text-layout.ts";

interface Part {
  heading?: string;
  paragraphs: string[];
}

/** A section is laid out whole, so a long one would make its first page slow. */
const SECTION_LENGTH = 30_000;
// oxlint-disable-next-line no-control-regex -- XML cannot hold these.
const CONTROLS = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;

const STYLE = `h1, h2 { font-weight: 600; line-height: 1.25; text-align: center; }
h1 { margin: 1.5em 0 0; font-size: 2em; }
h2 { margin: 2em 0 1.25em; font-size: 1.35em; }
p { margin: 0; }
p + p { text-indent: 1.5em; }
p:lang(zh) { text-indent: 2em; }`;

function escape(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function partsOf(lines: Line[]): Part[] {
  let part: Part = { paragraphs: [] };
  const parts = [part];
  let length = 0;
  const begin = (heading?: string) => {
    parts.push((part = { heading, paragraphs: [] }));
    length = 0;
  };
  for (const { text, isHeading, glue } of lines) {
    const continues = glue !== undefined;
    if (isHeading) begin(text);
    for (let at = 0; !isHeading && at < text.length;) {
      let end = at + SECTION_LENGTH;
      if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
      const piece = text.slice(at, end);
      if (length >= SECTION_LENGTH * (continues ? 2 : 1)) begin();
      part.paragraphs.push(continues && length > 0 ? part.paragraphs.pop() + glue + piece : piece);
      length += piece.length;
      at = end;
    }
  }
  return parts.filter(({ heading, paragraphs }) => heading || paragraphs.length > 0);
}

function page(title: string, body: string): string {
  return `<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">
<head><title>${escape(title)}</title><style>${STYLE}</style></head><body dir="auto">${body}</body></html>`;
}

export async function openPlainText(file: Blob, { encoding, layout }: TextForm): Promise<Files> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const text = encoding ? new TextDecoder(encoding).decode(bytes) : decode(bytes);
  const sample = text.slice(0, 8192);
  const binary = (sample.match(CONTROLS)?.length ?? 0) > sample.length / 50;
  // A wrong choice of encoding must still open, so that another can be made.
  if ((binary && !encoding) || /^(%PDF-|\{\\rtf)/.test(sample)) throw new BookError(words.unsupported);
  const readable = text.replace(CONTROLS, "").trim();
  if (readable === "") throw new BookError(words.empty);

  const { title, author = "", lines } = (layout ? layOut : layOutAsFormat1)(readable.split(/\r\n?|\n/));
  const parts = partsOf(lines);
  const list = (item: (part: Part, n: number) => string) => parts.map(item).join("");
  const links = list(({ heading }, n) => (heading ? `<li><a href="${n}.xhtml">${escape(heading)}</a></li>` : ""));
  const files = new Map<string, string>([
    [
      "META-INF/container.xml",
      `<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>`,
    ],
    [
      "book.opf",
      `<package xmlns="http://www.idpf.org/2007/opf" version="3.0">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:title>${escape(title)}</dc:title><dc:creator>${escape(author)}</dc:creator>
<dc:language>${guessLanguage(sample) ?? "und"}</dc:language></metadata>
<manifest><item id="nav" href="nav.xhtml" media-type="application/xhtml+xml" properties="nav"/>
${list((_, n) => `<item id="s${n}" href="${n}.xhtml" media-type="application/xhtml+xml"/>`)}</manifest>
<spine>${list((_, n) => `<itemref idref="s${n}"/>`)}</spine></package>`,
    ],
    ["nav.xhtml", page(title, `<nav epub:type="toc"><ol>${links}</ol></nav>`)],
  ]);
  for (const [n, { heading, paragraphs }] of parts.entries()) {
    const body = [
      n === 0 && title ? `<h1>${escape(title)}</h1>` : "",
      heading ? `<h2>${escape(heading)}</h2>` : "",
      ...paragraphs.map((paragraph) => `<p>${escape(paragraph)}</p>`),
    ];
    files.set(`${n}.xhtml`, page(heading ?? title, body.join("")));
  }
  return {
    loadText: async (name) => files.get(name) ?? null,
    loadBlob: async () => null,
    getSize: (name) => files.get(name)?.length ?? 0,
  };
}
