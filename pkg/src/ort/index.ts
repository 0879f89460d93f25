// The entry point `purrsist/ort`: any ONNX embedding model as an `Embedder`, run by ONNX Runtime in a page.
// Importing it does nothing, so it is harmless in any other host.

import { MemoryError, toMemoryError } from "../error.js";
import type { Embedder, EmbedKind } from "../model/embedder.js";
import { identify, read } from "./files.js";
import { type OrtOptions, parseOptions } from "./options.js";
import { chooseOutput, pool } from "./pooling.js";
import { checkHost, inTurn, openModel } from "./runtime.js";
import { readTokenizer } from "./tokenizer.js";

export { MemoryError } from "../error.js";
export type { Device, OrtFile, OrtOptions, Pooling } from "./options.js";

export interface OrtEmbedder extends Embedder {
  /** One vector of length 1 for each text. Without a `kind`, they are passages. */
  embed(texts: string[], options?: { kind: EmbedKind }): Promise<Float32Array[]>;
  /** Frees the model. Closing a memory does not, because several may share it. */
  close(): Promise<void>;
}

/** Loads a model and tries it on one word. Pass the result to `openMemory` as `embedder`. */
export async function loadOrtEmbedder(options: OrtOptions): Promise<OrtEmbedder> {
  const settings = parseOptions(options);
  const { device, prefixes, maxTokens, onProgress } = settings;
  await checkHost(device);
  const tokenizerFile = await read(settings.tokenizer, "tokenizer", onProgress);
  const tokenize = readTokenizer(tokenizerFile, prefixes, maxTokens);
  const modelFile = await read(settings.model, "model", onProgress);
  const files = await identify(modelFile.bytes, tokenizerFile.bytes);
  const model = await openModel(modelFile, settings.runtime, device);

  try {
    const output = chooseOutput(model.outputs, settings);
    const trial = await inTurn(() => model.run(tokenize("a", "passage"), output));
    const pooling = settings.pooling ?? (trial.shape.length === 2 ? undefined : "mean");
    const dimensions = pool(trial, pooling).length;
    // Stored vectors carry this id. Any change to how it is made has them all embedded again.
    const recipe = JSON.stringify([files, output, pooling, prefixes, maxTokens]);
    const id = `ort/${await identify(new TextEncoder().encode(recipe))}`;
    return embedderOf(id, dimensions, model.free, async (text, kind) => {
      const tokens = tokenize(text, kind);
      return tokens.length > 0 ? pool(await model.run(tokens, output), pooling) : new Float32Array(dimensions);
    });
  } catch (thrown) {
    await inTurn(model.free);
    const context = `${modelFile.name} must be a text embedding model with float32 output, made for this tokenizer`;
    throw toMemoryError(thrown, "model_invalid", context);
  }
}

function embedderOf(
  id: string,
  dimensions: number,
  free: () => void,
  vectorOf: (text: string, kind: EmbedKind) => Promise<Float32Array>,
): OrtEmbedder {
  let closed: Promise<void> | undefined;
  const whileOpen = (text: string, kind: EmbedKind) => {
    if (closed) throw new MemoryError("closed", "This embedder is closed. Load another with loadOrtEmbedder.");
    return vectorOf(text, kind);
  };
  return {
    id,
    dimensions,
    async embed(texts, options) {
      if (!Array.isArray(texts) || Array.from(texts).some((text) => typeof text !== "string")) {
        throw new MemoryError("invalid_argument", "`embed` takes an array of strings.");
      }
      const kind = options?.kind === "query" ? "query" : "passage";
      const vectors = [];
      try {
        // A turn for each text, so that a query does not wait behind a batch.
        for (const text of texts) vectors.push(await inTurn(() => whileOpen(text, kind)));
      } catch (thrown) {
        throw toMemoryError(thrown, "embedder_failed", "The model failed on a text. If it was long, lower maxTokens");
      }
      return vectors;
    },
    close: () => (closed ??= inTurn(free)),
  };
}
