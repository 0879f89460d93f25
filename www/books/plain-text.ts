// Presents a text file as the files of an EPUB, so that everything after this knows one format.
import type { Files } from "foliate-js/epub.js";
import { guessLanguage } from "../languages/guess.ts";
import { books as words } from "../languages/words.ts";
import { decode } from "./decode.ts";
import { BookError } from "./limits.ts";

interface Part {
  heading?: string;
  paragraphs: string[];
}

/** A section is laid out whole, so a long one would make its first page slow. */
const SECTION_LENGTH = 30_000;
const HEADING_LENGTH = 80;
const WRAPPED_LINE_LENGTH = 100;
const HEADINGS = [
  /^#{1,3} /,
  /^(chapter|part|book) (\d+|[ivxlc]+)([.:]|$| [-–—])/i,
  /^第[\d０-９〇零一二三四五六七八九十百千两兩]+[章回卷节節]([\s:：、]|$)/,
];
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

function isHeading(line: string): boolean {
  return line.length <= HEADING_LENGTH && HEADINGS.some((pattern) => pattern.test(line));
}

/** Whether lines were broken to fit a width, with blank lines between paragraphs. */
function isWrapped(lines: string[]): boolean {
  const sample = lines.slice(0, 2000);
  const broken = sample.filter((line, at) => line.length > 50 && sample[at + 1] && !/[.!?。！？"”」]$/.test(line));
  const long = sample.filter((line) => line.length > WRAPPED_LINE_LENGTH);
  return sample.includes("") && broken.length > long.length * 10;
}

function partsOf(lines: string[]): Part[] {
  const wrapped = isWrapped(lines);
  let part: Part = { paragraphs: [] };
  const parts = [part];
  let length = 0;
  let continues = false;
  const begin = (heading?: string) => {
    parts.push((part = { heading, paragraphs: [] }));
    length = 0;
  };
  for (const line of lines) {
    const heading = isHeading(line);
    if (heading) begin(line.replace(/^#+ /, ""));
    for (let at = 0; !heading && at < line.length;) {
      let end = at + SECTION_LENGTH;
      if ((line.codePointAt(end - 1) ?? 0) > 0xffff) end++;
      const piece = line.slice(at, end);
      if (length >= SECTION_LENGTH * (continues ? 2 : 1)) begin();
      part.paragraphs.push(continues && length > 0 ? `${part.paragraphs.pop()} ${piece}` : piece);
      length += piece.length;
      at = end;
    }
    continues = wrapped && !heading && line !== "";
  }
  return parts.filter(({ heading, paragraphs }) => heading || paragraphs.length > 0);
}

function page(title: string, body: string): string {
  return `<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">
<head><title>${escape(title)}</title><style>${STYLE}</style></head><body dir="auto">${body}</body></html>`;
}

export async function openPlainText(file: Blob): Promise<Files> {
  const text = decode(new Uint8Array(await file.arrayBuffer()));
  const sample = text.slice(0, 8192);
  const binary = (sample.match(CONTROLS)?.length ?? 0) > sample.length / 50;
  if (binary || /^(%PDF-|\{\\rtf)/.test(sample)) throw new BookError(words.unsupported);
  const lines = text
    .replace(CONTROLS, "")
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => line.trim());
  const [first = "", second] = lines;
  if (first === "") throw new BookError(words.empty);

  const titled = first.length <= HEADING_LENGTH && second === "" && !isHeading(first) && !/[.。]$/.test(first);
  const title = titled ? first : "";
  const parts = partsOf(titled ? lines.slice(1) : lines);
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
<dc:title>${escape(title)}</dc:title><dc:language>${guessLanguage(sample) ?? "und"}</dc:language></metadata>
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
