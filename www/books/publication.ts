// Opens a file as a publication that is safe to render, or says why it cannot be read.
import { EPUB, type Files } from "foliate-js/epub.js";
import { books as words } from "../languages/words.ts";
import type { TextForm } from "./book.ts";
import { BookError, LIMITS, MB } from "./limits.ts";
import { openPlainText } from "./plain-text.ts";
import { parseSection, sanitize, XHTML } from "./sanitize.ts";

/** These only scramble embedded fonts, and the renderer undoes them. */
const FONT_OBFUSCATION = ["http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC"];
const PICTURE = /^image\/(jpeg|png|gif|webp)$/;
const MARKUP = [XHTML, "text/html", "image/svg+xml"];

export async function formatOf(file: Blob): Promise<"epub" | "text"> {
  return (await file.slice(0, 4).text()) === "PK\x03\x04" ? "epub" : "text";
}

async function openEpubFiles(file: Blob): Promise<Files> {
  const { openArchive } = await import("./archive.ts");
  const files = await openArchive(file);
  if (!files.getSize("META-INF/container.xml")) throw new BookError(words.notEpub);
  const encryption = await files.loadText("META-INF/encryption.xml");
  const methods = encryption
    ? new DOMParser().parseFromString(encryption, "application/xml").querySelectorAll("EncryptionMethod")
    : [];
  for (const method of methods) {
    if (!FONT_OBFUSCATION.includes(method.getAttribute("Algorithm") ?? "")) throw new BookError(words.encrypted);
  }
  return files;
}

function mediaTypeOf(epub: EPUB, href: string): string {
  return epub.resources.getItemByHref(href)?.mediaType ?? XHTML;
}

/** Only sections become documents. Whatever type one claims, it is a plain picture or it is sanitized. */
function guard(epub: EPUB): void {
  const sections = new Set<string>();
  for (const { id } of epub.sections) {
    const item = epub.resources.getItemByHref(id);
    if (!item || PICTURE.test(item.mediaType)) continue;
    if (!MARKUP.includes(item.mediaType)) item.mediaType = XHTML;
    sections.add(id);
  }
  epub.transformTarget.addEventListener("data", (event) => {
    const { detail } = event as CustomEvent<{ name: string; type: string; data: unknown }>;
    if (!sections.has(detail.name) || PICTURE.test(detail.type)) return;
    Object.assign(detail, sanitize(typeof detail.data === "string" ? detail.data : "", detail.type));
  });
}

async function orDamaged<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    throw cause instanceof BookError ? cause : new BookError(words.damaged, { cause });
  }
}

export function openPublication(file: Blob, form: TextForm): Promise<EPUB> {
  return orDamaged(async () => {
    const format = await formatOf(file);
    const limit = format === "epub" ? LIMITS.epubMB : LIMITS.textMB;
    if (file.size > limit * MB) throw new BookError(words.tooLarge(limit));
    const epub = await new EPUB(await (format === "epub" ? openEpubFiles(file) : openPlainText(file, form))).init();
    if (epub.sections.length === 0) throw new BookError(words.damaged);
    guard(epub);
    return epub;
  });
}

/** Unpacks every section once, so that damage is told now and not half-way through the book. */
export function verify(epub: EPUB): Promise<void> {
  return orDamaged(async () => {
    for (const id of new Set(epub.sections.map((section) => section.id))) {
      if (!PICTURE.test(mediaTypeOf(epub, id)) && !(await epub.loadText(id))) throw new BookError(words.damaged);
    }
  });
}

export async function sectionDocument(epub: EPUB, index: number): Promise<Document> {
  const { id } = epub.sections[index]!;
  const type = mediaTypeOf(epub, id);
  return parseSection((!PICTURE.test(type) && (await epub.loadText(id))) || "", type);
}
