// The stream of `export`. The format is the engine's.

import type { ExportPage } from "./generated/types.js";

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
