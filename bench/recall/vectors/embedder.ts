// The default model as an app's own embedder, behind the cache. The model loads only when a text is new.

import { homedir } from "node:os";
import { join } from "node:path";
import type { Embedder } from "../../../pkg/src/public.js";
import { MINILM } from "../../../pkg/src/model/minilm.js";
import { defaultModelFolder, loadModel } from "../../../pkg/src/model/node.js";
import { VectorCache } from "./cache.ts";

/** What runs the model: onnxruntime, or the product's own encoder. */
export type Runtime = "native" | "wasm";

export interface CachedEmbedder extends Embedder {
  embed(texts: string[]): Promise<Float32Array[]>;
}

export interface VectorOptions {
  runtime?: Runtime;
  cache?: string;
  /** A folder with the model. By default it is downloaded once, as the product does. */
  model?: string | undefined;
}

const DIMENSIONS = 384;

export const DEFAULT_CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "purrsist", "eval");

export function cachedEmbedder({
  runtime = "native",
  cache = DEFAULT_CACHE,
  model,
}: VectorOptions = {}): CachedEmbedder {
  const id = `${MINILM.id}/${runtime}`;
  const vectors = new VectorCache(join(cache, "vectors"), `${id}@${MINILM.revision.slice(0, 8)}`, DIMENSIONS);
  let encoder: ReturnType<typeof loadEncoder> | undefined;
  return {
    id,
    dimensions: DIMENSIONS,
    async embed(texts) {
      const result: Float32Array[] = [];
      for (const text of texts) {
        let vector = vectors.get(text);
        if (!vector) {
          const encode = await (encoder ??= loadEncoder(runtime, model));
          vectors.set(text, (vector = await encode(text)));
        }
        result.push(vector);
      }
      return result;
    },
  };
}

async function loadEncoder(runtime: Runtime, model?: string): Promise<(text: string) => Promise<Float32Array>> {
  const folder = model ?? (await defaultModelFolder());
  if (runtime === "native") return (await import("./native.ts")).nativeEncoder(folder);
  const own = await loadModel({ path: folder });
  return async (text) => Float32Array.from((await own.embed([text]))[0]!);
}
