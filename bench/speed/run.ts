// Runs the chosen parts in the chosen hosts. Each result is saved at once, and a part that fails stops no other.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { say } from "../../scripts/shell.ts";
import { stage } from "./bundle.ts";
import type { CorpusName } from "./corpus.ts";
import { chromiumHost, type Host, nodeHost } from "./hosts.ts";
import { CACHE, type Options } from "./options.ts";
import { type Bench, CORPUS_PARTS, PLAIN_PARTS } from "./parts.ts";
import { firstLine, Prepared, prepareModel, versionOf } from "./prepared.ts";
import { nameIn, readResults, updateResults } from "./results.ts";
import { serve } from "./server.ts";
import { Workload } from "./workload.ts";

const PEERS = ["onnxruntime-web", "@huggingface/transformers", "@orama/orama", "hnswlib-wasm", "mem0ai"];
/** Mem0 reads its whole store for each search. */
const MEM0_UP_TO = 10_000;
/** Its SQLite binding comes ready-built only from this version on. */
const MEM0_NEEDS_NODE = 22;

const MEM0_RUNS = Number.parseInt(process.versions.node) >= MEM0_NEEDS_NODE;
/** Not "vector": a whole message has several vectors here and one in a peer, so their neighbours differ. */
const WHOLE_PARTS = ["prepare", "search", "open", "add"];

class Run {
  readonly #options: Options;
  readonly #models = join(CACHE, "models");
  readonly #staged = stage();
  readonly #began = new Date().toISOString();

  constructor(options: Options) {
    this.#options = options;
  }

  async withoutCorpus(parts: string[]): Promise<void> {
    await this.#inEachHost(undefined, async ({ host }) => {
      for (const part of parts) {
        if (part !== "download" || host.name !== "node") await this.#part(host, 0, part, PLAIN_PARTS[part]!);
      }
    });
  }

  async onCorpus(file: string, corpus: CorpusName, parts: string[]): Promise<void> {
    const { passes, rebuild, sizes } = this.#options;
    const workload = new Workload(file, corpus);
    const wasm = readFileSync(join(this.#staged, "pkg", "wasm", "engine_bg.wasm"));
    const engine = createHash("sha256").update(wasm).digest("hex").slice(0, 8);
    let prepared: Prepared | undefined;
    await this.#inEachHost(workload, async ({ host, node, folder }) => {
      if (!prepared) {
        prepared = new Prepared(folder, workload, node, engine);
        if (rebuild) prepared.dropStores();
      }
      for (const size of sizes[corpus]) {
        const given = { corpus, size, passes, workload, prepared };
        for (const part of parts) {
          if (part === "million" && (host !== node || size !== sizes[corpus].at(-1))) continue;
          await this.#part(host, size, part, (bench) => CORPUS_PARTS[part]!({ ...bench, ...given }), corpus);
        }
      }
    });
  }

  async #inEachHost(
    workload: Workload | undefined,
    work: (place: { host: Host; node: Host; folder: string }) => Promise<void>,
  ): Promise<void> {
    const [staged, models, folder] = [this.#staged, this.#models, join(CACHE, workload?.key ?? "no-corpus")];
    mkdirSync(folder, { recursive: true });
    await prepareModel(models);
    const port = await serve({ staged, models, folder, workload });
    const node = await nodeHost(staged, port, folder);
    for (const name of this.#options.hosts) {
      const host = name === "node" ? node : await chromiumHost(staged, port, folder);
      await work({ host, node, folder }).finally(host.close);
    }
  }

  async #part(host: Host, size: number, part: string, work: (bench: Bench) => Promise<void>, corpus?: CorpusName) {
    const { only, results: file, resume } = this.#options;
    const key = `${host.name}/${size}/${nameIn(corpus, part)}`;
    if (resume && readResults(file).parts[key] === true) return;
    say([host.version, nameIn(corpus, part), ...(size ? [size] : [])].join(", "));
    const withMem0 = MEM0_RUNS && host.name === "node" && size <= MEM0_UP_TO;
    const peers = PEERS.map((peer) => `${peer} ${versionOf(peer)}`).join(", ");
    const end = await work({
      host,
      models: this.#models,
      wants: (contender) => only.includes(contender) && (contender !== "mem0" || withMem0),
      record: (measure, contender, series) =>
        updateResults(file, (results) => {
          results.setups[host.name] =
            `${host.version} on ${cpus().length} cores of ${cpus()[0]?.model}, with ${peers}.`;
          results.series[`${host.name}/${size}/${nameIn(corpus, measure)}/${contender}`] = {
            ...series,
            run: this.#began,
          };
        }),
    }).then(
      () => true as const,
      (error: unknown) => {
        console.error(error);
        process.exitCode = 1;
        return firstLine(error);
      },
    );
    if (part !== "prepare") updateResults(file, (results) => (results.parts[key] = end));
  }
}

export async function run(options: Options): Promise<void> {
  const { file, corpora, only, parts } = options;
  const [plain, sized] = [parts.filter((part) => part in PLAIN_PARTS), parts.filter((part) => part in CORPUS_PARTS)];
  if (sized.length > 0 && !file) say(`Skipped, as no LongMemEval file is named: ${sized.join(", ")}`);
  if (sized.length > 0 && file && !MEM0_RUNS && only.includes("mem0"))
    say(`Skipped Mem0, which needs Node ${MEM0_NEEDS_NODE}`);
  // Exiting, unlike dying, removes the staged folder and ends Chromium.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

  const current = new Run(options);
  if (plain.length > 0) await current.withoutCorpus(plain);
  for (const corpus of corpora) {
    const chosen = sized.filter((part) => corpus === "short" || WHOLE_PARTS.includes(part));
    if (file && chosen.length > 0) await current.onCorpus(file, corpus, chosen);
  }
}
