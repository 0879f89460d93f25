// How large a book may be, and the error that refuses one.
import { Explained } from "../app/report.ts";

export const MB = 1024 * 1024;

export const LIMITS = {
  epubMB: 200,
  textMB: 30,
  unpackedMB: 500,
  /** Any one file that is read as text. It keeps every offset inside its section's span of positions. */
  chapterMB: 8,
  files: 20_000,
};

export class BookError extends Explained {
  override name = "BookError";
}
