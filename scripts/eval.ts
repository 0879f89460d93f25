// npm run eval -- BENCHMARK [FILE] [options]. `--help` lists the options.
import { installPeers } from "./peers.ts";
import { build } from "./steps.ts";

// Optimisation changes speed alone, so a quick build gives the same figures.
await build({ only: ["engine", "encoder"], quick: true });
await installPeers();
await import("../bench/recall/main.ts");
