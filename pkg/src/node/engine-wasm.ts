// Loads the engine's wasm from the package's folder, which Node's `fetch` cannot do.

import { readFile } from "node:fs/promises";
import init from "../../wasm/engine.js";

export async function loadEngine(): Promise<void> {
  await init({ module_or_path: await readFile(new URL("../../wasm/engine_bg.wasm", import.meta.url)) });
}
