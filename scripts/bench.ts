// npm run bench -- [LONGMEMEVAL_FILE] [options]. `--help` lists the options.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { chart } from "../bench/speed/chart.ts";
import { parseOptions } from "../bench/speed/options.ts";
import { fillRegion, report } from "../bench/speed/report.ts";
import { readResults } from "../bench/speed/results.ts";
import { installPeers } from "./peers.ts";
import { root, say, TaskFailed } from "./shell.ts";
import { build } from "./steps.ts";

const options = parseOptions(process.argv.slice(2));
mkdirSync(dirname(options.results), { recursive: true });

if (!options.report) {
  if (!options["no-build"]) await build();
  await installPeers();
  await installPeers("bench/speed");
  await (await import("../bench/speed/run.ts")).run(options);
}

const results = readResults(options.results);
if (Object.keys(results.series).length > 0) {
  const [tables, picture, beside] = [report(results), chart(results), `${options.results.replace(/\.json$/, "")}.svg`];
  console.log(tables);
  writeFileSync(beside, picture);
  say(`The results are in ${options.results}, and the chart in ${beside}`);
  if (options.write) {
    const page = join(root, "docs", "benchmarks.md");
    writeFileSync(page, fillRegion(readFileSync(page, "utf8"), tables));
    writeFileSync(join(root, "docs", "images", "speed.svg"), picture);
  }
} else if (options.report || options.write) {
  throw new TaskFailed(`${options.results} holds no results. Run the benchmark first.`);
}
