// The weights that were fitted without each history, which is how `npm run eval -- --held-out` cross-validates.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Weights } from "./optimise.ts";

/** By the history's id. */
export type HeldOut = Record<string, Weights>;

export function writeHeldOut(cache: string, heldOut: HeldOut): void {
  mkdirSync(cache, { recursive: true });
  writeFileSync(join(cache, "held-out.json"), JSON.stringify(heldOut));
}

export function readHeldOut(cache: string): HeldOut {
  const path = join(cache, "held-out.json");
  if (!existsSync(path)) throw new Error("--held-out needs the folds of `npm run fit`. Run that first.");
  return JSON.parse(readFileSync(path, "utf8")) as HeldOut;
}
