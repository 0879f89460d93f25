// Reads a model that lives at a URL: from the host's cache if it is there and whole, otherwise from the network.

import { MemoryError } from "../error.js";
import { download, shown } from "./download.js";
import type { LoadOptions } from "./embedder.js";
import type { ModelFile } from "./minilm.js";
import { type Block, verify } from "./verify.js";

/** Keeps the files of one model. Any method may fail: the model is then used without being cached. */
export interface ModelCache {
  /** Fails when the file is absent. */
  read(file: ModelFile): AsyncIterable<Uint8Array>;
  write(file: ModelFile): Promise<Draft>;
}

/** A cache entry that no reader sees until it is committed. */
export interface Draft {
  append(block: Block): Promise<void> | void;
  commit(): Promise<void>;
  /** Frees what the draft holds, whether or not it was committed. */
  dispose?(): Promise<void>;
}

/** Parses the `url` of a source. `base` is what a relative one is relative to. */
export function folderUrl(url: string, base?: string): URL {
  let folder: URL | undefined;
  try {
    folder = new URL(url, base);
  } catch {
    // Refused below.
  }
  if (!folder || /^(file|data|blob):$/.test(folder.protocol) || !folder.host || folder.username || folder.password) {
    throw new MemoryError(
      "invalid_argument",
      "`embedder.url` must be the address of a folder, such as https://example.com/model/, with no user name or " +
        "password. For a folder on disk, use `embedder.path` in Node.",
    );
  }
  if (!folder.pathname.endsWith("/")) folder.pathname += "/";
  folder.hash = "";
  return folder;
}

export async function* readHosted(
  folder: URL,
  file: ModelFile,
  cache: ModelCache,
  options: LoadOptions,
): AsyncGenerator<Block> {
  let delivered = 0;
  try {
    for await (const block of verify(cache.read(file), file, "The cache")) {
      yield block;
      delivered += 1;
    }
    return;
  } catch (fault) {
    // Absent, unreadable or damaged: the download replaces it.
    if (options.cachedOnly) throw fault;
  }

  options.onDownload?.();
  const url = new URL(file.name + folder.search, folder);
  const draft = await cache.write(file).catch(() => undefined);
  let intact = true;
  try {
    for await (const block of verify(download(url, file, options), file, shown(url))) {
      try {
        if (intact) await draft?.append(block);
      } catch {
        intact = false;
      }
      // The blocks that a damaged entry gave before its fault had passed the check, and are not given twice.
      if (delivered > 0) delivered -= 1;
      else yield block;
    }
    if (intact) await draft?.commit().catch(() => {});
  } finally {
    await draft?.dispose?.().catch(() => {});
  }
}
