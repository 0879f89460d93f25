// Builds small EPUBs for tests, sound or broken.
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";

const XHTML = "application/xhtml+xml";

/** A zip archive of `{ name: text or bytes }`. The options are those of zip.js, such as `password` and `level`. */
export async function zip(files, options) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options });
  for (const [name, data] of Object.entries(files)) {
    await writer.add(name, new Uint8ArrayReader(new Uint8Array(Buffer.from(data))));
  }
  return Buffer.from(await writer.close());
}

export function xhtml(body, head = "") {
  return `<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">
<head><title>Page</title>${head}</head><body>${body}</body></html>`;
}

/**
 * The files of a book. A chapter is `{ title, body, head }`, or `{ title, source, type }` for a whole file; the nth is
 * `n.xhtml`. `resources` is `{ name: [media type, data] }`. `metadata` and `spine` are added to the package's markup.
 */
export function epubFiles({ title, author = "", language = "en", version = 3, chapters, ...more }) {
  const { resources = {}, metadata = "", spine = "" } = more;
  const each = (item) => chapters.map(item).join("");
  const point = ({ title }, n) =>
    `<navPoint id="p${n}"><navLabel><text>${title}</text></navLabel><content src="${n}.xhtml"/></navPoint>`;
  const link = ({ title }, n) => `<li><a href="${n}.xhtml">${title}</a></li>`;
  const [contentsItem, contents] =
    version === 2
      ? [
          'media-type="application/x-dtbncx+xml"',
          `<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/"><navMap>${each(point)}</navMap></ncx>`,
        ]
      : [`media-type="${XHTML}" properties="nav"`, xhtml(`<nav epub:type="toc"><ol>${each(link)}</ol></nav>`)];
  const assets = Object.entries(resources);
  return {
    mimetype: "application/epub+zip",
    "META-INF/container.xml": `<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>`,
    "book.opf": `<package xmlns="http://www.idpf.org/2007/opf" version="${version}.0">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>${title}</dc:title><dc:creator>${author}</dc:creator>
<dc:language>${language}</dc:language>${metadata}</metadata>
<manifest><item id="contents" href="contents.xml" ${contentsItem}/>
${each(({ type = XHTML }, n) => `<item id="c${n}" href="${n}.xhtml" media-type="${type}"/>`)}
${assets.map(([name, [type]], n) => `<item id="r${n}" href="${name}" media-type="${type}"/>`).join("")}</manifest>
<spine toc="contents" ${spine}>${each((_, n) => `<itemref idref="c${n}"/>`)}</spine></package>`,
    "contents.xml": contents,
    ...Object.fromEntries(
      chapters.map(({ title, body, head, source }, n) => [
        `${n}.xhtml`,
        source ?? xhtml(`<h2>${title}</h2>${body}`, head),
      ]),
    ),
    ...Object.fromEntries(assets.map(([name, [, data]]) => [name, data])),
  };
}

export function epub(book) {
  return zip(epubFiles(book));
}

/** Paragraphs that each begin with their own name, such as "Harbour 12.", so that a page can be told by its text. */
export function paragraphs(name, count) {
  const rest =
    "The tide came in over the flats, and the boats that had lain on their sides all morning stood up again.";
  return Array.from({ length: count }, (_, n) => `<p>${name} ${n + 1}. ${rest} ${rest}</p>`).join("\n");
}
