// All that is built once and not timed: stores, saved indexes, graphs and exact neighbours. Each has a note on
// disk that is written when it is complete, so a run that was stopped goes on from there.

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hubUrl, MINILM } from "../../pkg/src/model/minilm.js";
import { modelFiles, modelFolder } from "../../scripts/model.ts";
import { say, TaskFailed } from "../../scripts/shell.ts";
import { here } from "./bundle.ts";
import type { Format } from "./contenders/orama.ts";
import type { Host } from "./hosts.ts";
import type { Exact, Workload } from "./workload.ts";

const FORMATS: Format[] = ["clone", "json", "binary", "dpack", "seqproto"];
/** Above this size, only a format that took under twice the time of the fastest here is tried. */
const ALL_FORMATS_UP_TO = 10_000;

export function versionOf(peer: string): string {
  return JSON.parse(readFileSync(join(here, "node_modules", peer, "package.json"), "utf8")).version;
}

export const firstLine = (error: unknown) => (error instanceof Error ? error.message : String(error)).split("\n")[0]!;

/** Lays the model out under `models`, with the three files that transformers.js also needs. */
export async function prepareModel(models: string): Promise<void> {
  for (const name of [...modelFiles, "config.json", "tokenizer.json", "tokenizer_config.json"]) {
    const [target, url] = [join(models, "minilm", name), new URL(name, hubUrl(MINILM))];
    if (existsSync(target)) continue;
    mkdirSync(dirname(target), { recursive: true });
    if (modelFiles.includes(name)) {
      cpSync(join(await modelFolder(), name), target);
      continue;
    }
    const response = await fetch(url);
    if (!response.ok) throw new TaskFailed(`${url} answered ${response.status}.`);
    writeFileSync(target, new Uint8Array(await response.arrayBuffer()));
  }
}

export interface Store {
  name: string;
  /** The linear memory of the process that filled it. */
  importBytes: number;
}

export interface SavedIndex {
  name: string;
  format: Format;
  /** The milliseconds of one restore in each format that was tried, or why it failed. */
  trials: Partial<Record<Format, number | string>>;
}

export class Prepared {
  readonly #folder: string;
  readonly #workload: Workload;
  readonly #node: Host;
  readonly #engine: string;

  /** `engine` names this build of purrsist. */
  constructor(folder: string, workload: Workload, node: Host, engine: string) {
    this.#folder = folder;
    this.#workload = workload;
    this.#node = node;
    this.#engine = engine;
  }

  dropStores(): void {
    for (const name of readdirSync(this.#folder)) {
      if (name.startsWith("purrsist-")) rmSync(join(this.#folder, name), { recursive: true });
    }
  }

  /** Past `period`, the messages are copies. */
  async store(host: Host, size: number, period = size): Promise<Store> {
    const name = period === size ? `purrsist-${size}` : `purrsist-copies-${size}`;
    const fill = (on: Host) =>
      on.fresh("purrsist", async (ours) => {
        await ours.fill(name, size, period);
        await ours.close();
        return ours.linearMemory();
      });
    const importBytes = await this.#once(name, () => {
      const [smaller, target] = [this.#largest("purrsist", period), join(this.#folder, name)];
      if (smaller && !existsSync(target)) cpSync(join(this.#folder, smaller), target, { recursive: true });
      return fill(this.#node);
    });
    // Another build may want other snapshots.
    await this.#once(`${name}-node-${this.#engine}`, () => fill(this.#node));
    if (host !== this.#node) {
      await this.#once(`${name}-${host.name}`, () => host.fresh("purrsist", (ours) => ours.receiveStore(name)));
      await this.#once(`${name}-${host.name}-${this.#engine}`, () => fill(host));
    }
    return { name, importBytes };
  }

  /** A copy of the store that also has purrsist's HNSW graphs. It is made in Node, and read into memory from there. */
  async storeWithGraphs(size: number): Promise<string> {
    const [name, source] = [`purrsist-hnsw-${size}`, await this.store(this.#node, size)];
    const target = join(this.#folder, name);
    await this.#once(name, async () => cpSync(join(this.#folder, source.name), target, { recursive: true }));
    await this.#once(`${name}-${this.#engine}`, () =>
      this.#node.fresh("purrsist", async (ours) => {
        await ours.fill(name, size, size, { vectorIndex: "hnsw" });
        await ours.close();
      }),
    );
    return name;
  }

  /** Until the returned function is called, the store counts as one that must be put right before its next use. */
  changing(host: Host, { name }: Store): () => void {
    const note = join(this.#folder, `${name}-${host.name}-${this.#engine}.json`);
    rmSync(note, { force: true });
    return () => writeFileSync(note, "null");
  }

  exact(size: number): Promise<Exact> {
    return this.#once(`exact-${this.#workload.questions.length}-${size}`, () => this.#workload.exact(size));
  }

  async graph(size: number): Promise<string> {
    const family = `hnswlib-${versionOf("hnswlib-wasm")}`;
    const name = `${family}-${size}`;
    await this.#once(name, () =>
      this.#node.fresh("hnswlib", (it) => it.build(name, size, this.#largest(family, size))),
    );
    return name;
  }

  async mem0(size: number): Promise<string> {
    const name = `mem0-${versionOf("mem0ai")}-${size}`;
    await this.#once(name, () => {
      rmSync(join(this.#folder, name), { recursive: true, force: true });
      return this.#node.fresh("mem0", (mem0) => mem0.build(name, size));
    });
    return name;
  }

  async orama(host: Host, size: number): Promise<SavedIndex> {
    let formats = FORMATS;
    if (size > ALL_FORMATS_UP_TO) {
      const { trials, format: fastest } = await this.orama(host, ALL_FORMATS_UP_TO);
      formats = FORMATS.filter((format) => Number(trials[format]) < 2 * Number(trials[fastest]));
    }
    // Node's form of a structured clone changes with its version.
    const stem = `orama-${versionOf("@orama/orama")}-${host.version.replace(/\..*| /g, "")}-${size}`;
    return this.#once(stem, async () => {
      const trials: SavedIndex["trials"] = {};
      await host.fresh("orama", async (orama) => {
        await orama.build(size);
        for (const format of formats) {
          await orama.saveAs(`${stem}-${format}`, format).catch((error) => (trials[format] = firstLine(error)));
        }
      });
      for (const format of formats) {
        trials[format] ??= await host
          .fresh("orama", (orama) => orama.openToResult(`${stem}-${format}`, format, this.#workload.questions[0]!))
          .catch(firstLine);
      }
      const working = formats.filter((format) => typeof trials[format] === "number");
      const [format] = working.toSorted((a, b) => Number(trials[a]) - Number(trials[b]));
      if (!format) throw new Error(`Orama could not be restored: ${JSON.stringify(trials)}`);
      return { name: `${stem}-${format}`, format, trials };
    });
  }

  async #once<Result>(name: string, make: () => Promise<Result>): Promise<Result> {
    const note = join(this.#folder, `${name}.json`);
    if (!existsSync(note)) {
      say(`Preparing ${name}`);
      writeFileSync(note, JSON.stringify((await make()) ?? null));
    }
    return JSON.parse(readFileSync(note, "utf8"));
  }

  /** The largest complete member of a family, up to a size. */
  #largest(family: string, size: number): string | undefined {
    const notes = readdirSync(this.#folder).filter((name) => name.startsWith(`${family}-`) && name.endsWith(".json"));
    const sizes = notes.map((name) => Number(name.slice(family.length + 1, -".json".length))).filter((n) => n <= size);
    return sizes.length > 0 ? `${family}-${Math.max(...sizes)}` : undefined;
  }
}
