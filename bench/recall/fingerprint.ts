// Names a run by all that its results depend on, so that only the very same run is resumed.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Method } from "./options.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const CODE = ["pkg/wasm/engine_bg.wasm", "pkg/src", "bench/recall", "bench/package-lock.json"];

export function fingerprint(method: Method, dataset: string, model: unknown): string {
  const hash = createHash("sha256").update(JSON.stringify([method, model]));
  const add = (path: string): void => {
    if (statSync(path).isFile()) hash.update(readFileSync(path));
    else for (const name of readdirSync(path).sort()) add(join(path, name));
  };
  for (const path of [dataset, ...CODE.map((name) => join(ROOT, name))]) add(path);
  return hash.digest("hex").slice(0, 16);
}
