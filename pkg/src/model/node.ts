// Loads the model in Node.

import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";

import { initSync } from "../../wasm/encoder.js";
import { MemoryError, messageOf } from "../error.js";
import type { Embedder, LoadOptions, ModelSource } from "./embedder.js";
import { buildEmbedder, startEncoder } from "./encoder.js";
import { cacheFolder, folderCache, readChunks } from "./folder-cache.js";
import { folderUrl, readHosted } from "./hosted.js";
import { sharedInstance } from "./instances.js";
import { hubUrl, MINILM, type ModelFile } from "./minilm.js";
import { type Block, verify } from "./verify.js";

export async function loadModel(source: ModelSource, options: LoadOptions = {}): Promise<Embedder> {
  if (source !== "minilm" && "path" in source) {
    const folder = resolve(source.path);
    return sharedInstance(folder, options, async () => {
      await startEncoder(startFromDisk);
      return buildEmbedder(MINILM, (file) => readLocal(folder, file));
    });
  }
  const url = source === "minilm" ? hubUrl(MINILM) : folderUrl(source.url);
  return sharedInstance(url.href, options, async (shared) => {
    await startEncoder(startFromDisk);
    const cache = folderCache(cacheFolder(MINILM, url));
    return buildEmbedder(MINILM, (file) => readHosted(url, file, cache, shared));
  });
}

/** The folder that holds a checked copy of the default model, which is downloaded if need be. */
export async function defaultModelFolder(options: LoadOptions = {}): Promise<string> {
  const url = hubUrl(MINILM);
  const folder = cacheFolder(MINILM, url);
  for (const file of [MINILM.vocabulary, MINILM.weights]) {
    let downloaded = false;
    const onDownload = () => {
      downloaded = true;
      options.onDownload?.();
    };
    await drain(readHosted(url, file, folderCache(folder), { ...options, onDownload }));
    if (!downloaded) continue;
    // A load goes on when the cache cannot be written. This caller needs the files.
    await drain(readLocal(folder, file)).catch((cause: unknown) => {
      const message = `Could not write the model to ${folder}. Set PURRSIST_MODEL_CACHE to a writable folder.`;
      throw new MemoryError("model_unavailable", message, { cause });
    });
  }
  return folder;
}

/** Not the glue's own `init`: its mention of `Response` makes Node load all of `fetch`. */
async function startFromDisk(url: URL): Promise<void> {
  initSync({ module: await WebAssembly.compile(await readFile(url)) });
}

async function* readLocal(folder: string, file: ModelFile): AsyncGenerator<Block> {
  const path = join(folder, file.name);
  try {
    yield* verify(readChunks(path), file, path);
  } catch (cause) {
    if (cause instanceof MemoryError) throw cause;
    throw new MemoryError(
      "model_unavailable",
      `Could not read ${path}: ${messageOf(cause)}. \`embedder.path\` must be a folder with ` +
        `${MINILM.vocabulary.name} and ${MINILM.weights.name} from ${MINILM.repository}.`,
      { cause },
    );
  }
}

async function drain(blocks: AsyncIterator<Block>): Promise<void> {
  while (!(await blocks.next()).done);
}
