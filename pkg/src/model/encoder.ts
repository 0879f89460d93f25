// Starts the encoder's wasm module and feeds it a model.

import initialise, { type Encoder, WeightsReader } from "../../wasm/encoder.js";
import { MemoryError, messageOf, toMemoryError } from "../error.js";
import type { Embedder } from "./embedder.js";
import type { Model, ModelFile } from "./minilm.js";
import { fastestTwin, twinUrl } from "./twins.js";

/** Each push is copied into linear memory, which never shrinks. */
const PUSH_BYTES = 64 * 1024;

let started: Promise<unknown> | undefined;

/** Instantiates the fastest twin that the host can run, once. Without `start`, it is fetched. */
export async function startEncoder(
  start: (url: URL) => Promise<unknown> = (url) => initialise({ module_or_path: url }),
): Promise<void> {
  try {
    await (started ??= start(twinUrl(fastestTwin())));
  } catch (cause) {
    started = undefined;
    throw new MemoryError(
      "model_unavailable",
      `Could not start the encoder: ${messageOf(cause)}. It needs WebAssembly with SIMD, and the package's ` +
        "encoder_bg.wasm and encoder_relaxed_bg.wasm must be deployed with the app.",
      { cause },
    );
  }
}

/** `read` gives the checked bytes of a file. The module must have been started. */
export async function buildEmbedder(
  model: Model,
  read: (file: ModelFile) => AsyncIterable<Uint8Array>,
): Promise<Embedder> {
  let reader: WeightsReader | undefined = new WeightsReader(model.weights.size);
  try {
    const vocabulary = new Uint8Array(model.vocabulary.size);
    let filled = 0;
    for await (const block of read(model.vocabulary)) {
      vocabulary.set(block, filled);
      filled += block.length;
    }
    for await (const block of read(model.weights)) {
      for (let at = 0; at < block.length; at += PUSH_BYTES) reader.push(block.subarray(at, at + PUSH_BYTES));
    }
    // `finish` frees the reader, also when it fails.
    const complete = reader;
    reader = undefined;
    return embedderOf(model.id, complete.finish(vocabulary, model.heads, model.window, model.epsilon));
  } catch (thrown) {
    throw toMemoryError(thrown, "model_invalid", `Could not load ${model.repository}`);
  } finally {
    reader?.free();
  }
}

function embedderOf(id: string, encoder: Encoder): Embedder {
  return {
    id,
    dimensions: encoder.dimensions(),
    embed(texts) {
      // The glue code would read any other value as a string, and corrupt the module's memory.
      if (!Array.isArray(texts) || Array.from(texts).some((text) => typeof text !== "string")) {
        throw new MemoryError("invalid_argument", "`embed` takes an array of strings.");
      }
      try {
        return texts.map((text) => encoder.embed(text));
      } catch (thrown) {
        throw toMemoryError(thrown, "embedder_failed", "Could not embed a text");
      }
    },
  };
}
