// npm run bench
import { join } from "node:path";
import { root, run } from "./shell.ts";
import { build } from "./steps.ts";

await build({ only: ["encoder"] });
// The peers have a manifest of their own, so that only those who run the benchmarks install them.
const npm = process.env.npm_execpath;
const install = ["ci", "--prefix", join(root, "bench"), "--ignore-scripts", "--no-audit", "--no-fund", "--silent"];
await (npm ? run(process.execPath, [npm, ...install]) : run("npm", install));
await run(process.execPath, ["--import", "tsx", "bench/encoder.ts"]);
