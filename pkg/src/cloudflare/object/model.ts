// The built-in model, read from the Worker's static assets once for each isolate.

import { initSync } from "../../../wasm/encoder.js";
import encoderModule from "../../../wasm/encoder_relaxed_bg.wasm";
import * as glue from "../../../wasm/shards.js";
import shardsModule from "../../../wasm/shards_relaxed_bg.wasm";
import { MemoryError, toMemoryError } from "../../error.js";
import { build, manifestBytes, parseManifest, sizeOf } from "../../model/converted.js";
import { chunksOf } from "../../model/download.js";
import { type Embedder, type ModelSource, SCRIPTS } from "../../model/embedder.js";
import { buildEmbedder, embedderOf } from "../../model/encoder.js";
import { MANIFEST } from "../../model/layouts.js";
import { MINILM, type ModelFile } from "../../model/minilm.js";
import { verify } from "../../model/verify.js";
import type { Env } from "../env.js";
import { pause } from "./pause.js";

/** A load that has read nothing for this long belonged to an object that was reset, and will never end. */
const STALL_MS = 30_000;
/** What an isolate's 128 MB leave beside the open memories. */
const MOST_BYTES = 55_000_000;

/** A folder of the assets, and how to fill it. */
interface Place {
  assets: Env["ASSETS"];
  folder: string;
  cure: string;
}

let model: Embedder | undefined;
let loadingUntil = 0;

/** An isolate's variables never change, so neither does `source`. A `path` is one among the assets. */
export async function loadModel(assets: Env["ASSETS"], source: ModelSource = "minilm"): Promise<Embedder> {
  while (Date.now() < loadingUntil) await pause(20);
  if (model) return model;
  try {
    loadingUntil = Date.now() + STALL_MS;
    return (model = await (source === "minilm" ? loadDefault(assets) : loadConverted(assets, source)));
  } finally {
    loadingUntil = 0;
  }
}

function loadDefault(assets: Env["ASSETS"]): Promise<Embedder> {
  const cure = `Serve ${MINILM.repository} under /purrsist-model/ in the assets that are bound as ASSETS, or set PURRSIST_EMBEDDER`;
  initSync({ module: encoderModule });
  return buildEmbedder(MINILM, (file) => read({ assets, folder: "/purrsist-model", cure }, file));
}

async function loadConverted(assets: Env["ASSETS"], source: ModelSource): Promise<Embedder> {
  const folder =
    typeof source === "object" && "path" in source ? source.path.replace(/\/$/, "") : "/purrsist-multilingual";
  const cure =
    `Run \`npx purrsist model multilingual --scripts han,latin --out assets${folder}\`, ` +
    "where assets is the folder that is bound as ASSETS";
  const place = { assets, folder, cure };
  try {
    const manifest = parseManifest(await manifestBytes(await open(place, MANIFEST)), SCRIPTS);
    if (sizeOf(manifest) > MOST_BYTES) {
      throw new Error(`it is over a Worker's limit of ${MOST_BYTES / 1e6} MB. Cut it to fewer scripts. ${cure}.`);
    }
    glue.initSync({ module: shardsModule });
    return embedderOf(await build(manifest, glue, (file) => read(place, file)));
  } catch (thrown) {
    throw toMemoryError(thrown, "model_invalid", `Could not load the model in the assets' ${folder}/`);
  }
}

async function open({ assets, folder, cure }: Place, file: ModelFile): Promise<AsyncIterable<Uint8Array>> {
  const path = `${folder}/${file.name}`;
  // The binding looks only at the path.
  const response = await assets?.fetch(`https://assets.invalid${path}`);
  if (response?.ok && response.body) return chunksOf(response.body);
  await response?.body?.cancel();
  throw new MemoryError("model_unavailable", `The Worker has no asset ${path}. ${cure}.`);
}

async function* read(place: Place, file: ModelFile): AsyncGenerator<Uint8Array> {
  for await (const block of verify(await open(place, file), file, `The asset ${place.folder}/${file.name}`)) {
    loadingUntil = Date.now() + STALL_MS;
    yield block;
  }
}
