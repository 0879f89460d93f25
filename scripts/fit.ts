// npm run fit -- LOCOMO_FILE LONGMEMEVAL_FILE
import { installPeers } from "./peers.ts";
import { run } from "./shell.ts";
import { build } from "./steps.ts";

// The classifiers come first, because ranking is fitted on what they say.
await run("cargo", ["run", "--quiet", "--profile", "quick", "--package", "purrsist-text", "--example", "fit"]);
// Optimisation changes speed alone, so a quick build gives the same figures.
await build({ only: ["engine", "encoder"], quick: true });
await installPeers();
await import("../bench/recall/fit/main.ts");
