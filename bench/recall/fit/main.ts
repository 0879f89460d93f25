// Fits the weights of ranking, of replacement and of confidence, through the public API.

import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { DEFAULT_CACHE } from "../vectors/embedder.ts";
import { writeHeldOut } from "./folds.ts";
import { presence, relevance, replacement, succession } from "./models.ts";
import type { Weights } from "./optimise.ts";
import { FOLDS, openSamples } from "./samples.ts";

const WEIGHTS = new URL("../../../crate/engine/src/recall/weights.json", import.meta.url);

const [locomo, longmemeval] = process.argv.slice(2).map((file) => resolve(process.env.INIT_CWD ?? "", file));
if (!locomo || !longmemeval) throw new Error("Usage: npm run fit -- LOCOMO_FILE LONGMEMEVAL_FILE");
const samples = await openSamples(locomo, longmemeval);

/** Each fold's weights, and last, those of all the data. */
const folds = Array.from({ length: FOLDS + 1 }, () => JSON.parse(readFileSync(WEIGHTS, "utf8")) as Weights);
// Each model's signals depend on the weights of those before it.
for (const model of [relevance, replacement, succession, presence]) {
  console.error(`Fitting ${model.name}`);
  const fit = await model(samples, folds[FOLDS]!);
  folds.forEach((weights, without) => Object.assign(weights, fit(without)));
}
await Promise.all(samples.map(({ memory }) => memory.close()));

const kept = Object.entries(folds[FOLDS]!).filter(([name, weight]) => weight !== 0 || !name.includes("."));
writeFileSync(WEIGHTS, `${JSON.stringify(Object.fromEntries(kept), null, 2)}\n`);
writeHeldOut(DEFAULT_CACHE, Object.fromEntries(samples.map(({ history, fold }) => [history.id, folds[fold]!])));
console.log("Wrote weights.json. `npm run eval -- … --held-out` gives the cross-validated figures.");
