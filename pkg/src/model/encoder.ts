// Starts the encoder's wasm module and feeds it a model.

import initialise, { WeightsReader } from "../../wasm/encoder.js";
import { MemoryError, messageOf, toMemoryError } from "../error.js";
import type { Embedder, EmbedKind, ModelTraits } from "./embedder.js";
import type { Model, ModelFile } from "./minilm.js";
import { fastestTwin, type Twin, twinUrl } from "./twins.js";

/** Each push is copied into linear memory, which never shrinks. */
const PUSH_BYTES = 64 * 1024;

/** A loaded model of either layout. */
export interface BuiltModel extends ModelTraits {
  embedOne(text: string, kind: EmbedKind): Float32Array;
}

/** A function that instantiates the fastest twin of a module that the host can run, once. */
export function starter<Result, Args extends unknown[]>(
  name: string,
  start: (twin: Twin, ...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  let started: Promise<Result> | undefined;
  return (...args) =>
    (started ??= start(fastestTwin(), ...args)).catch((cause: unknown) => {
      started = undefined;
      throw new MemoryError(
        "model_unavailable",
        `Could not start the encoder: ${messageOf(cause)}. It needs WebAssembly with SIMD, and the package's ` +
          `${name}_bg.wasm and ${name}_relaxed_bg.wasm must be deployed with the app.`,
        { cause },
      );
    });
}

/** Starts the default model's encoder. Without `start`, it is fetched. */
export const startEncoder = /* @__PURE__ */ starter("encoder", async (twin, start?: (url: URL) => Promise<unknown>) =>
  start ? start(twinUrl(twin)) : initialise({ module_or_path: twinUrl(twin) }),
);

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
    const encoder = complete.finish(vocabulary, model.heads, model.window, model.epsilon);
    return embedderOf({ ...model, dimensions: encoder.dimensions(), embedOne: (text) => encoder.embed(text) });
  } catch (thrown) {
    throw toMemoryError(thrown, "model_invalid", `Could not load ${model.repository}`);
  } finally {
    reader?.free();
  }
}

export function embedderOf({ id, dimensions, scripts, baseline, embedOne }: BuiltModel): Embedder {
  return {
    id,
    dimensions,
    scripts,
    baseline,
    embed(texts, options) {
      // The glue code would read any other value as a string, and corrupt the module's memory.
      if (!Array.isArray(texts) || Array.from(texts).some((text) => typeof text !== "string")) {
        throw new MemoryError("invalid_argument", "`embed` takes an array of strings.");
      }
      try {
        return texts.map((text) => embedOne(text, options?.kind === "query" ? "query" : "passage"));
      } catch (thrown) {
        throw toMemoryError(thrown, "embedder_failed", "Could not embed a text");
      }
    },
  };
}
