// A model as an app's own embedder, behind the cache.

import { homedir } from "node:os";
import { join } from "node:path";
import type { Embedder, EmbedKind } from "../../../pkg/src/model/embedder.js";
import { MINILM } from "../../../pkg/src/model/minilm.js";
import { defaultModelFolder, loadModel } from "../../../pkg/src/model/node.js";
import { VectorCache } from "./cache.ts";

/** What runs the model: onnxruntime, or the product's own encoder. */
export type Runtime = "native" | "wasm";

export interface CachedEmbedder extends Embedder {
  embed(texts: string[], options?: { kind: EmbedKind }): Promise<Float32Array[]>;
}

type Encode = (text: string) => Promise<Float32Array>;

export interface VectorOptions {
  runtime?: Runtime;
  cache?: string;
  /** A folder with the model. By default it is downloaded once, as the product does. */
  model?: string | undefined;
}

const DIMENSIONS = 384;

export const DEFAULT_CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "purrsist", "eval");

/** `name` is "minilm", "multilingual", "none" or a model's folder. */
export async function chosenEmbedder(name: string, options: VectorOptions = {}): Promise<CachedEmbedder | false> {
  if (name === "none") return false;
  if (name === "minilm") return cachedEmbedder(options);
  const model = await loadModel(name === "multilingual" ? name : { path: name });
  return behindCache(model, options.cache ?? DEFAULT_CACHE);
}

/** A model may embed a query and a passage differently, so the kind is part of the key. */
export function behindCache(model: Embedder, cache: string): CachedEmbedder {
  const { id, dimensions, scripts, baseline } = model;
  const vectors = new VectorCache(join(cache, "vectors"), id, dimensions);
  return {
    id,
    dimensions,
    scripts,
    baseline,
    embed: (texts, { kind } = { kind: "passage" }) =>
      lookUp(vectors, texts, `${kind}:`, async (text) => Float32Array.from((await model.embed([text], { kind }))[0]!)),
  };
}

/** The default model, which loads only when a text is new. It embeds queries and passages alike. */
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
    scripts: MINILM.scripts,
    baseline: MINILM.baseline,
    embed: (texts) =>
      lookUp(vectors, texts, "", async (text) => (await (encoder ??= loadEncoder(runtime, model)))(text)),
  };
}

async function lookUp(vectors: VectorCache, texts: string[], keyPrefix: string, encode: Encode) {
  const result: Float32Array[] = [];
  for (const text of texts) {
    let vector = vectors.get(keyPrefix + text);
    if (!vector) vectors.set(keyPrefix + text, (vector = await encode(text)));
    result.push(vector);
  }
  return result;
}

async function loadEncoder(runtime: Runtime, model?: string): Promise<Encode> {
  const folder = model ?? (await defaultModelFolder());
  if (runtime === "native") return (await import("./native.ts")).nativeEncoder(folder);
  const own = await loadModel({ path: folder });
  return async (text) => Float32Array.from((await own.embed([text]))[0]!);
}
