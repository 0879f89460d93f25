// Reads a model's folder in Node.

import { readFile } from "node:fs/promises";
import { join } from "node:path";

import * as glue from "../../wasm/shards.js";
import { MemoryError, messageOf, toMemoryError } from "../error.js";
import { build, manifestBytes, parseManifest } from "./converted.js";
import { type Embedder, SCRIPTS } from "./embedder.js";
import { embedderOf, starter } from "./encoder.js";
import { readChunks } from "./folder-cache.js";
import { MANIFEST } from "./layouts.js";
import { MINILM, type ModelFile } from "./minilm.js";
import { shardsUrl } from "./twins.js";
import { type Block, verify } from "./verify.js";

/** Not the glue's own `init`: its mention of `Response` makes Node load all of `fetch`. */
export const compile = async (url: URL) => ({ module: await WebAssembly.compile(await readFile(url)) });

export const startGlue = starter("shards", async (twin) => {
  glue.initSync(await compile(shardsUrl(twin)));
  return glue;
});

export async function loadConverted(folder: string): Promise<Embedder> {
  try {
    const manifest = parseManifest(await manifestBytes(readChunks(join(folder, MANIFEST.name))), SCRIPTS);
    return embedderOf(await build(manifest, await startGlue(), (file) => readLocal(folder, file)));
  } catch (thrown) {
    throw toMemoryError(thrown, "model_invalid", `Could not load the model in ${folder}`);
  }
}

export async function* readLocal(folder: string, file: ModelFile): AsyncGenerator<Block> {
  const path = join(folder, file.name);
  try {
    yield* verify(readChunks(path), file, path);
  } catch (cause) {
    if (cause instanceof MemoryError) throw cause;
    throw new MemoryError(
      "model_unavailable",
      `Could not read ${path}: ${messageOf(cause)}. \`embedder.path\` must be a folder that \`npx purrsist model\` ` +
        `wrote, or one with ${MINILM.vocabulary.name} and ${MINILM.weights.name} from ${MINILM.repository}.`,
      { cause },
    );
  }
}
