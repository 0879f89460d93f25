// Makes the library's record of a new file: its id, title, author and cover.
import { toHex } from "@exodus/bytes/hex.js";
import type { Contributor, EPUB, Localized } from "foliate-js/epub.js";
import { books as words } from "../languages/words.ts";
import type { Book, TextForm } from "./book.ts";
import { BookError } from "./limits.ts";
import { formatOf, openPublication, verify } from "./publication.ts";

const COVER_WIDTH = 400;
const NAME_LENGTH = 300;

function textOf(value: Localized | undefined): string {
  return (typeof value === "object" ? Object.values(value)[0] : value) ?? "";
}

function nameOf(person: Contributor): string {
  return textOf(typeof person === "object" && "name" in person ? person.name : person);
}

/** Drawn again as a small JPEG, so that the library shows none of the book's own bytes. */
async function coverOf(epub: EPUB): Promise<Blob | undefined> {
  try {
    const source = await epub.getCover();
    if (!source) return undefined;
    const picture = await createImageBitmap(source, { resizeWidth: COVER_WIDTH, resizeQuality: "high" });
    const canvas = new OffscreenCanvas(picture.width, picture.height);
    const context = canvas.getContext("2d")!;
    context.fillStyle = "white";
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(picture, 0, 0);
    return await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
  } catch {
    // The library draws a cover for a book that has no usable one.
    return undefined;
  }
}

async function idOf(file: Blob): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()));
  return toHex(digest.subarray(0, 10));
}

/** What a book is called, and in which language. `name` stands in for a title that it lacks. */
export function namesOf({ metadata: { title, author = [], language } }: EPUB, name: string) {
  return {
    title: (textOf(title) || name).slice(0, NAME_LENGTH),
    author: [author].flat().map(nameOf).join(", ").slice(0, NAME_LENGTH),
    language: [language].flat().find((tag) => tag !== "und"),
  };
}

export async function describe(file: File): Promise<Book> {
  const format = await formatOf(file);
  if (file.size === 0) throw new BookError(words.empty);
  // Often an error page, saved under the book's name.
  if (format === "text" && /\.epub$/i.test(file.name)) throw new BookError(words.damaged);
  const form: TextForm = format === "text" ? { layout: 2 } : {};
  const epub = await openPublication(file, form);
  await verify(epub);
  return {
    id: await idOf(file),
    ...namesOf(epub, file.name.replace(/(.)\.\w+$/, "$1")),
    ...form,
    format,
    cover: await coverOf(epub),
    addedAt: Date.now(),
    fraction: 0,
    furthest: 0,
  };
}
