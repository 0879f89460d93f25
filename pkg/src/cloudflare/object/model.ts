// The built-in model, read from the Worker's static assets once for each isolate.

import { initSync } from "../../../wasm/encoder.js";
import encoderModule from "../../../wasm/encoder_relaxed_bg.wasm";
import { MemoryError } from "../../error.js";
import { chunksOf } from "../../model/download.js";
import type { Embedder } from "../../model/embedder.js";
import { buildEmbedder } from "../../model/encoder.js";
import { MINILM, type ModelFile } from "../../model/minilm.js";
import { verify } from "../../model/verify.js";
import type { Env } from "../env.js";
import { pause } from "./pause.js";

/** A load that has read nothing for this long belonged to an object that was reset, and will never end. */
const STALL_MS = 30_000;
const CURE =
  `Serve ${MINILM.repository} under /purrsist-model/ in the assets that are bound as ASSETS, ` +
  "or set PURRSIST_EMBEDDER";

let model: Embedder | undefined;
let loadingUntil = 0;

export async function loadModel(assets: Env["ASSETS"]): Promise<Embedder> {
  while (Date.now() < loadingUntil) await pause(20);
  if (model) return model;
  try {
    loadingUntil = Date.now() + STALL_MS;
    initSync({ module: encoderModule });
    return (model = await buildEmbedder(MINILM, (file) => read(assets, file)));
  } finally {
    loadingUntil = 0;
  }
}

async function* read(assets: Env["ASSETS"], file: ModelFile): AsyncGenerator<Uint8Array> {
  const path = `/purrsist-model/${file.name}`;
  // The binding looks only at the path.
  const response = await assets?.fetch(`https://assets.invalid${path}`);
  if (!response?.ok || !response.body) {
    await response?.body?.cancel();
    throw new MemoryError("model_unavailable", `The Worker has no asset ${path}. ${CURE}.`);
  }
  for await (const block of verify(chunksOf(response.body), file, `The asset ${path}`)) {
    loadingUntil = Date.now() + STALL_MS;
    yield block;
  }
}
