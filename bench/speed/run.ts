// Runs the chosen parts in the chosen hosts. Each result is saved at once, and a part that fails stops no other.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { say } from "../../scripts/shell.ts";
import { stage } from "./bundle.ts";
import { chromiumHost, type Host, nodeHost } from "./hosts.ts";
import { CACHE, type Options } from "./options.ts";
import { type Bench, CORPUS_PARTS, PLAIN_PARTS } from "./parts.ts";
import { firstLine, Prepared, prepareModel, versionOf } from "./prepared.ts";
import { readResults, updateResults } from "./results.ts";
import { serve } from "./server.ts";
import { Workload } from "./workload.ts";

const PEERS = ["onnxruntime-web", "@huggingface/transformers", "@orama/orama", "hnswlib-wasm", "mem0ai"];
/** Mem0 reads its whole store for each search. */
const MEM0_UP_TO = 10_000;
/** Its SQLite binding comes ready-built only from this version on. */
const MEM0_NEEDS_NODE = 22;

export async function run(options: Options): Promise<void> {
  const plain = options.parts.filter((part) => part in PLAIN_PARTS);
  const sized = options.parts.filter((part) => part in CORPUS_PARTS);
  if (sized.length > 0 && !options.file) say(`Skipped, as no LongMemEval file is named: ${sized.join(", ")}`);
  const workload = sized.length > 0 && options.file ? new Workload(options.file) : undefined;
  const mem0Runs = Number.parseInt(process.versions.node) >= MEM0_NEEDS_NODE;
  if (workload && !mem0Runs && options.only.includes("mem0")) say(`Skipped Mem0, which needs Node ${MEM0_NEEDS_NODE}`);

  const [folder, models, staged] = [join(CACHE, workload?.key ?? "no-corpus"), join(CACHE, "models"), stage()];
  mkdirSync(folder, { recursive: true });
  await prepareModel(models);
  const port = await serve({ staged, models, folder, workload });
  const node = await nodeHost(staged, port, folder);
  const engine = createHash("sha256").update(readFileSync(join(staged, "pkg", "wasm", "engine_bg.wasm")));
  const prepared = workload && new Prepared(folder, workload, node, engine.digest("hex").slice(0, 8));
  if (options.rebuild) prepared?.dropStores();
  // Exiting, unlike dying, removes the staged folder and ends Chromium.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
  const began = new Date().toISOString();

  async function runPart(host: Host, size: number, part: string, work: (bench: Bench) => Promise<void>) {
    const key = `${host.name}/${size}/${part}`;
    if (options.resume && readResults(options.results).parts[key] === true) return;
    say([host.version, part, ...(size ? [size] : [])].join(", "));
    const withMem0 = mem0Runs && host === node && size <= MEM0_UP_TO;
    const peers = PEERS.map((peer) => `${peer} ${versionOf(peer)}`).join(", ");
    const end = await work({
      host,
      models,
      wants: (contender) => options.only.includes(contender) && (contender !== "mem0" || withMem0),
      record: (measure, contender, series) =>
        updateResults(options.results, (results) => {
          results.setups[host.name] =
            `${host.version} on ${cpus().length} cores of ${cpus()[0]?.model}, with ${peers}.`;
          results.series[`${host.name}/${size}/${measure}/${contender}`] = { ...series, run: began };
        }),
    }).then(
      () => true as const,
      (error: unknown) => {
        console.error(error);
        process.exitCode = 1;
        return firstLine(error);
      },
    );
    if (part !== "prepare") updateResults(options.results, (results) => (results.parts[key] = end));
  }

  for (const name of options.hosts) {
    const host = name === "node" ? node : await chromiumHost(staged, port, folder);
    try {
      for (const part of plain) {
        if (part !== "download" || host !== node) await runPart(host, 0, part, PLAIN_PARTS[part]!);
      }
      if (!workload || !prepared) continue;
      for (const size of options.sizes) {
        for (const part of sized) {
          if (part === "million" && (host !== node || size !== options.sizes.at(-1))) continue;
          const corpus = { size, passes: options.passes, workload, prepared };
          await runPart(host, size, part, (bench) => CORPUS_PARTS[part]!({ ...bench, ...corpus }));
        }
      }
    } finally {
      await host.close();
    }
  }
}
