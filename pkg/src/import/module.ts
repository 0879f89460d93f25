// Loads the importer's wasm, from wherever this host can get it.

import init, { initSync } from "../../wasm/importer.js";
import { causedBy } from "./failure.js";

let loading: Promise<unknown> | undefined;
let bundled: WebAssembly.Module | undefined;

/** For workerd, which compiles no wasm at run time. */
export function useBundledImporter(module: WebAssembly.Module): void {
  bundled = module;
}

export async function loadImporter(): Promise<void> {
  try {
    await (bundled ? initSync({ module: bundled }) : (loading ??= load()));
  } catch (thrown) {
    loading = undefined;
    const cure = 'Check the connection, and that importer_bg.wasm is served. In a Worker, import "purrsist/cloudflare"';
    throw causedBy(thrown, "unsupported", `The importer could not be loaded. ${cure}`);
  }
}

async function load(): Promise<unknown> {
  const url = new URL("../../wasm/importer_bg.wasm", import.meta.url);
  if (url.protocol !== "file:" || !globalThis.process?.versions?.node) return init({ module_or_path: url });
  // "purrsist/remote" is one entry for pages and Node, so bundlers must not see this name.
  const name = ["node:fs", "promises"].join("/");
  const files = (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)) as typeof import("node:fs/promises");
  return initSync({ module: await WebAssembly.compile(await files.readFile(url)) });
}
