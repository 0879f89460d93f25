// Loads the engine's wasm from the package's folder, which Node's `fetch` cannot do.

import { readFile } from "node:fs/promises";
import { initSync } from "../../wasm/engine.js";

export async function loadEngine(): Promise<void> {
  const bytes = await readFile(new URL("../../wasm/engine_bg.wasm", import.meta.url));
  // Not the glue's own `init`: its mention of `Response` makes Node load all of `fetch`.
  initSync({ module: await WebAssembly.compile(bytes) });
}
