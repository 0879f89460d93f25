// Loads the model in Node.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

import { initSync } from "../../wasm/encoder.js";
import { MemoryError } from "../error.js";
import type { Embedder, LoadOptions, ModelSource } from "./embedder.js";
import { buildEmbedder, startEncoder } from "./encoder.js";
import { cacheFolder, folderCache } from "./folder-cache.js";
import { folderUrl, readHosted } from "./hosted.js";
import { hubMessage, repositoryUrl } from "./hub.js";
import { sharedInstance } from "./instances.js";
import { loadFromUrl, MANIFEST } from "./layouts.js";
import { hubUrl, MINILM } from "./minilm.js";
import { compile, loadConverted, readLocal, startGlue } from "./on-disk.js";
import type { Block } from "./verify.js";

const startFromDisk = async (url: URL) => initSync(await compile(url));
/** The hashes are pinned, so one copy serves whichever mirror it came from. */
const defaultCache = () => cacheFolder(MINILM, hubUrl(MINILM));

export async function loadModel(source: ModelSource, options: LoadOptions = {}): Promise<Embedder> {
  if (source === "multilingual") {
    const { loadMultilingual } = await import("./multilingual.js");
    return sharedInstance(source, options, loadMultilingual);
  }
  if (source !== "minilm" && "path" in source) {
    const folder = resolve(source.path);
    return sharedInstance(folder, options, async () => {
      if (existsSync(join(folder, MANIFEST.name))) return loadConverted(folder);
      await startEncoder(startFromDisk);
      return buildEmbedder(MINILM, (file) => readLocal(folder, file));
    });
  }
  const url = source === "minilm" ? repositoryUrl(MINILM) : folderUrl(source.url);
  return sharedInstance(url.href, options, async (shared) => {
    await startEncoder(startFromDisk);
    const cache = folderCache(source === "minilm" ? defaultCache() : cacheFolder(MINILM, url));
    if (source === "minilm") return buildEmbedder(MINILM, (file) => readHosted(url, file, cache, shared));
    return loadFromUrl(url, cache, shared, { loader: () => import("./converted.js"), startGlue });
  });
}

/** The folder that holds a checked copy of the default model, which is downloaded if need be. */
export async function defaultModelFolder(options: LoadOptions = {}): Promise<string> {
  const [url, folder] = [repositoryUrl(MINILM), defaultCache()];
  for (const file of [MINILM.vocabulary, MINILM.weights]) {
    let downloaded = false;
    const onDownload = () => {
      downloaded = true;
      options.onDownload?.();
    };
    await drain(readHosted(url, file, folderCache(folder), { ...options, onDownload })).catch((error: unknown) => {
      throw error instanceof MemoryError
        ? new MemoryError(error.code, hubMessage(error), { cause: error.cause })
        : error;
    });
    if (!downloaded) continue;
    // A load goes on when the cache cannot be written. This caller needs the files.
    await drain(readLocal(folder, file)).catch((cause: unknown) => {
      const message = `Could not write the model to ${folder}. Set PURRSIST_MODEL_CACHE to a writable folder.`;
      throw new MemoryError("model_unavailable", message, { cause });
    });
  }
  return folder;
}

async function drain(blocks: AsyncIterator<Block>): Promise<void> {
  while (!(await blocks.next()).done);
}
