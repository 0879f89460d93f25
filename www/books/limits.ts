// How large a book may be, and the error that refuses one.

export const MB = 1024 * 1024;

export const LIMITS = {
  epubMB: 200,
  textMB: 30,
  unpackedMB: 500,
  /** Any one file that is read as text. It keeps every offset inside its section's span of positions. */
  chapterMB: 8,
  files: 20_000,
};

/** Its message is written for the reader, and names the cause and the cure. */
export class BookError extends Error {
  override name = "BookError";
}
