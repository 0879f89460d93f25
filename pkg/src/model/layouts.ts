// A model's folder has one of two layouts: the default model's two files, or a manifest and its shards.

import type * as Glue from "../../wasm/shards.js";
import { MemoryError, toMemoryError } from "../error.js";
import type * as Converted from "./converted.js";
import { download, shown } from "./download.js";
import { type LoadOptions, SCRIPTS } from "./embedder.js";
import { buildEmbedder, embedderOf } from "./encoder.js";
import { type ModelCache, readHosted } from "./hosted.js";
import { MINILM, type ModelFile } from "./minilm.js";

/** It has no pinned size or hash. */
export const MANIFEST: ModelFile = { name: "purrsist-model.json", size: 0, blocks: [] };

/** A host's way to the code for converted models. `startGlue` instantiates their wasm module. */
export interface ConvertedCode {
  loader(): Promise<typeof Converted>;
  startGlue(): Promise<typeof Glue>;
}

/** The default layout is tried first, so that it costs no further request. The default encoder must be started. */
export async function loadFromUrl(url: URL, cache: ModelCache, options: LoadOptions, code: ConvertedCode) {
  const read = (file: ModelFile) => readHosted(url, file, cache, options);
  const isCached = await holds(cache, MANIFEST);
  let fault: MemoryError | undefined;
  let last: ModelFile | undefined;
  try {
    if (!isCached) return await buildEmbedder(MINILM, (file) => read((last = file)));
  } catch (thrown) {
    if (last === MINILM.weights) throw thrown;
    fault = thrown as MemoryError;
  }
  const loader = await code.loader().catch((cause: unknown) => {
    throw fault ?? toMemoryError(cause, "model_unavailable", "Could not fetch purrsist's converted.js");
  });
  const model = await loader
    .loadHosted({
      fetch: (patience) => download(new URL(MANIFEST.name + url.search, url), MANIFEST, patience),
      file: MANIFEST,
      cache,
      isCached,
      options,
      load: async (bytes) => loader.build(loader.parseManifest(bytes, SCRIPTS), await code.startGlue(), read),
    })
    .catch((thrown: unknown) => {
      throw toMemoryError(thrown, "model_invalid", `Could not load the model at ${shown(url)}`);
    });
  if (model) return embedderOf(model);
  throw new MemoryError(fault!.code, `${fault!.message} The folder gave no ${MANIFEST.name} either.`, { cause: fault });
}

async function holds(cache: ModelCache, file: ModelFile): Promise<boolean> {
  try {
    for await (const _ of cache.read(file)) return true;
  } catch {
    // It is absent.
  }
  return false;
}
