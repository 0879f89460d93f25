// transformers.js on the same int8 file: native onnxruntime in Node, and the smallest wasm build in a page.

import { inPage, origin } from "../realm/node.ts";
import { DIMENSIONS, timed } from "../realm/supplies.ts";

export const firstVector = (models: string, text: string) =>
  timed(async () => {
    const { env, pipeline } = await import("@huggingface/transformers");
    const localModelPath = inPage ? "/models/" : models;
    Object.assign(env, { allowRemoteModels: false, allowLocalModels: true, localModelPath });
    if (inPage) {
      const runtime = `${origin}/transformers-runtime/ort-wasm-simd-threaded`;
      const wasmPaths = { mjs: `${runtime}.mjs`, wasm: `${runtime}.wasm` };
      Object.assign(env.backends.onnx.wasm, { numThreads: 1, wasmPaths });
    }
    const extract = await pipeline("feature-extraction", "minilm", { dtype: "q8" });
    const { data } = await extract(text, { pooling: "mean", normalize: true });
    if (data.length !== DIMENSIONS) throw new Error("transformers.js gave no vector.");
  });
