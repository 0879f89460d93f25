// Loads the model in a page or a Web Worker.

import type * as Glue from "../../wasm/shards.js";
import { MemoryError } from "../error.js";
import { browserCache } from "./browser-cache.js";
import type { Embedder, LoadOptions, ModelSource } from "./embedder.js";
import { buildEmbedder, startEncoder, starter } from "./encoder.js";
import { folderUrl, readHosted } from "./hosted.js";
import { sharedInstance } from "./instances.js";
import { type ConvertedCode, loadFromUrl } from "./layouts.js";
import { hubUrl, MINILM } from "./minilm.js";
import { shardsUrl } from "./twins.js";

/** A bundler copies such a file as it is, where it would put a plain `import()` into the worker's own script. */
const fetchModule = (url: URL) => import(/* @vite-ignore */ /* webpackIgnore: true */ url.href);

const code: ConvertedCode = {
  loader: () => fetchModule(new URL("./converted.js", import.meta.url)),
  startGlue: /* @__PURE__ */ starter("shards", async (twin) => {
    const glue: typeof Glue = await fetchModule(new URL("../../wasm/shards.js", import.meta.url));
    await glue.default({ module_or_path: shardsUrl(twin) });
    return glue;
  }),
};

/** A relative `url` is relative to this realm's location, so a page resolves it before handing it to a worker. */
export async function loadModel(source: ModelSource, options: LoadOptions = {}): Promise<Embedder> {
  if (source === "multilingual") {
    throw new MemoryError(
      "model_unavailable",
      "A page needs the multilingual model as hosted files. Run `npx purrsist model multilingual --scripts han,latin " +
        '--out public/model`, serve that folder, and pass `embedder: { url: "/model/" }`.',
    );
  }
  if (source !== "minilm" && "path" in source) {
    throw new MemoryError("unsupported", "A browser cannot read `embedder.path`. Serve the folder and pass its `url`.");
  }
  const url = source === "minilm" ? hubUrl(MINILM) : folderUrl(source.url, globalThis.location?.href);
  return sharedInstance(url.href, options, async (shared) => {
    await startEncoder();
    const cache = browserCache(url);
    if (source !== "minilm") return loadFromUrl(url, cache, shared, code);
    return buildEmbedder(MINILM, (file) => readHosted(url, file, cache, shared));
  });
}
