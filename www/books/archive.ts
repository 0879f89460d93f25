// Reads the files of a zip archive, one at a time and never past the limits.
import { BlobReader, type FileEntry, Uint8ArrayWriter, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import type { Files } from "foliate-js/epub.js";
import { books as words } from "../languages/words.ts";
import { decode } from "./decode.ts";
import { BookError, LIMITS, MB } from "./limits.ts";

export async function openArchive(file: Blob): Promise<Files> {
  const zip = new ZipReader(new BlobReader(file), { useWebWorkers: false, checkCrc32: true });
  const entries = new Map<string, FileEntry>();
  let count = 0;
  let unpacked = 0;
  for await (const entry of zip.getEntriesGenerator({ filenameEncoding: "utf-8" })) {
    if (++count > LIMITS.files) throw new BookError(words.tooManyFiles(LIMITS.files));
    if (entry.encrypted) throw new BookError(words.encrypted);
    // The stated sizes can be trusted this far: zip.js stops an entry that inflates past its own.
    unpacked += entry.uncompressedSize;
    if (unpacked > LIMITS.unpackedMB * MB) throw new BookError(words.unpacksTooLarge(LIMITS.unpackedMB));
    if (!entry.directory) entries.set(entry.filename, entry);
  }

  const getSize = (name: string) => entries.get(name)?.uncompressedSize ?? 0;
  const read = (name: string) => entries.get(name)?.getData(new Uint8ArrayWriter());
  return {
    getSize,
    async loadText(name) {
      if (getSize(name) > LIMITS.chapterMB * MB) throw new BookError(words.chapterTooLarge(LIMITS.chapterMB));
      const bytes = await read(name);
      return bytes ? decode(bytes) : null;
    },
    // A picture or font that is missing or damaged leaves a gap, and the text around it can still be read.
    async loadBlob(name) {
      const bytes = await read(name)?.catch(() => undefined);
      return new Blob(bytes ? [bytes] : []);
    },
  };
}
