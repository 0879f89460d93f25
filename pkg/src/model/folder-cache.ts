// The model cache in Node: a folder for each user, laid out like the model's repository.

import { createHash, randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, open, readdir, rename, rm, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";

import type { ModelCache } from "./hosted.js";
import { hubUrl, type Model } from "./minilm.js";

const DRAFT = ".partial";
/** A draft that nobody has written to for this long belongs to a process that was killed. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;

export function cacheRoot(): string {
  const { PURRSIST_MODEL_CACHE: chosen, XDG_CACHE_HOME: xdg } = process.env;
  return chosen
    ? resolve(chosen)
    : join(xdg && isAbsolute(xdg) ? xdg : join(homedir(), ".cache"), "purrsist", "models");
}

/** Where the copy of `model` that comes from `url` is kept. */
export function cacheFolder(model: Model, url: URL): string {
  const root = cacheRoot();
  if (url.href === hubUrl(model).href) return join(root, model.repository, model.revision);
  return join(
    root,
    "hosted",
    createHash("sha256")
      .update(url.origin + url.pathname)
      .digest("hex")
      .slice(0, 16),
  );
}

export function readChunks(path: string): AsyncIterable<Uint8Array> {
  return createReadStream(path, { highWaterMark: 1024 * 1024 });
}

export function folderCache(folder: string): ModelCache {
  return {
    read: (file) => readChunks(join(folder, file.name)),
    async write(file) {
      const path = join(folder, file.name);
      const draft = `${path}.${randomUUID()}${DRAFT}`;
      await mkdir(dirname(path), { recursive: true });
      await removeAbandoned(dirname(path)).catch(() => {});
      const handle = await open(draft, "ax");
      return {
        append: (block) => handle.appendFile(block),
        // No fsync: an entry that a power cut tears fails its check, and is fetched again.
        commit: () => handle.close().then(() => rename(draft, path)),
        dispose: () => handle.close().finally(() => rm(draft, { force: true })),
      };
    },
  };
}

async function removeAbandoned(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    if (name.endsWith(DRAFT) && Date.now() - (await stat(path)).mtimeMs > ABANDONED_MS) await rm(path);
  }
}
