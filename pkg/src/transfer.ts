// The streams and files of `export` and `import`. The format is the engine's.

import { MemoryError, toMemoryError } from "./error.js";
import type { ExportPage } from "./generated/types.js";

export type ImportSource =
  string | Blob | ArrayBuffer | Uint8Array | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

/** Half of the engine's limit on one call, because the text is escaped on its way there. */
const MAX_BYTES = 128 * 2 ** 20;

/** Asks for a page only when the reader wants one. */
export function exportStream(page: (cursor?: string) => Promise<ExportPage>): ReadableStream<Uint8Array> {
  let cursor: string | undefined;
  const pull = async (stream: ReadableStreamDefaultController<Uint8Array>) => {
    const next = await page(cursor);
    stream.enqueue(new TextEncoder().encode(next.lines));
    if ((cursor = next.cursor) === undefined) stream.close();
  };
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

/** Decodes UTF-8, or UTF-16 with a byte order mark, as Windows saves it. */
export async function readText(source: ImportSource): Promise<string> {
  if (typeof source === "string") return checkSize(source.length, source);
  try {
    const parts: BlobPart[] = [];
    let size = 0;
    for await (const part of chunks(source)) {
      const blob = new Blob([part as BlobPart]);
      parts.push(checkSize((size += blob.size), blob));
    }
    const bytes = new Uint8Array(await new Blob(parts).arrayBuffer());
    const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (thrown) {
    throw toMemoryError(thrown, "invalid_argument", "The source could not be read as text");
  }
}

async function* chunks(source: Exclude<ImportSource, string>) {
  if (source instanceof ReadableStream) {
    // Safari cannot iterate over a stream.
    const reader = source.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } else if (source instanceof Blob || source instanceof ArrayBuffer || ArrayBuffer.isView(source)) {
    yield source;
  } else if (Symbol.asyncIterator in Object(source)) {
    yield* source;
  } else {
    throw new MemoryError("invalid_argument", "import takes a string, bytes, a Blob or a stream.");
  }
}

function checkSize<T>(bytes: number, value: T): T {
  if (bytes > MAX_BYTES)
    throw new MemoryError("limit_exceeded", "The file is over the limit of 128 MiB for an import.");
  return value;
}
