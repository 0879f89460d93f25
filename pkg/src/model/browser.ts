// Loads the model in a page or a Web Worker.

import { MemoryError } from "../error.js";
import { browserCache } from "./browser-cache.js";
import type { Embedder, LoadOptions, ModelSource } from "./embedder.js";
import { buildEmbedder, startEncoder } from "./encoder.js";
import { folderUrl, readHosted } from "./hosted.js";
import { sharedInstance } from "./instances.js";
import { hubUrl, MINILM } from "./minilm.js";

/** A relative `url` is relative to this realm's location, so a page resolves it before handing it to a worker. */
export async function loadModel(source: ModelSource, options: LoadOptions = {}): Promise<Embedder> {
  if (source !== "minilm" && "path" in source) {
    throw new MemoryError("unsupported", "A browser cannot read `embedder.path`. Serve the folder and pass its `url`.");
  }
  const url = source === "minilm" ? hubUrl(MINILM) : folderUrl(source.url, globalThis.location?.href);
  return sharedInstance(url.href, options, async (shared) => {
    await startEncoder();
    return buildEmbedder(MINILM, (file) => readHosted(url, file, browserCache(url), shared));
  });
}
