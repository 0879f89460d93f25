// npm run fuzz [-- target...] [--seconds N]: runs the fuzz targets. fuzz/README.md describes them.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { chosen, root, run, runAll, say, TaskFailed } from "./shell.ts";
import { cargoFuzz, fuzzManifest } from "./toolchain.ts";

/** Each target's longest input, and the folders in crate/ whose strings are its dictionary. */
const targets: Record<string, { bytes: number; words: string[] }> = {
  models: { bytes: 8192, words: ["encoder/src", "shards-wasm/src"] },
  imports: { bytes: 16_384, words: ["import/src", "engine/src/sync"] },
  llm_replies: { bytes: 2048, words: ["engine/src/llm", "engine/src/facts"] },
  relay_replies: { bytes: 8192, words: ["engine/src/sync", "engine/src/log"] },
  dates: { bytes: 512, words: ["engine/src/time", "engine/src/language", "text/src/languages"] },
  filters: { bytes: 2048, words: ["engine/src/view", "engine/src/record", "engine/src/working/window"] },
  stored_records: { bytes: 40_960, words: ["engine/src/record", "engine/src/log"] },
};

/** Writes the words in the string literals of `folders` as libFuzzer reads them, and returns the file's path. */
function writeDictionary(target: string, folders: string[]): string {
  const sources = folders.flatMap((folder) =>
    readdirSync(join(root, "crate", folder), { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".rs") && !name.endsWith("tests.rs"))
      .map((name) => readFileSync(join(root, "crate", folder, name), "utf8")),
  );
  const literals = sources.flatMap((source) => source.match(/(?<!')"(?:[^"\\]|\\.)*"/gs) ?? []);
  const words = new Set(literals.flatMap((literal) => literal.match(/[^\s"\\|]+/g) ?? []));
  const entries = [...words].map((word) => Buffer.from(word)).filter((bytes) => bytes.length <= 32);
  const path = join(root, "fuzz", "corpus", `${target}.dict`);
  mkdirSync(join(root, "fuzz", "corpus"), { recursive: true });
  writeFileSync(path, entries.map((bytes) => `"${bytes.toString("hex").replace(/../g, "\\x$&")}"\n`).join(""));
  return path;
}

function readArguments() {
  try {
    const { values, positionals } = parseArgs({ options: { seconds: { type: "string" } }, allowPositionals: true });
    const { seconds = "300" } = values;
    if (/^[1-9]\d*$/.test(seconds)) return { seconds, names: positionals };
  } catch {
    // Refused below.
  }
  throw new TaskFailed("Usage: npm run fuzz -- [target...] [--seconds N]");
}

const { seconds, names } = readArguments();
const wanted = chosen(targets, names);
const program = await cargoFuzz();
const folder = dirname(fuzzManifest());

await runAll(
  wanted.map(([target, { bytes, words }]) => [
    target,
    () => {
      say(`Fuzzing ${target} for ${seconds} s`);
      // No sanitizer: the only `unsafe` is in the wasm kernels, which a native build leaves out.
      // Tracing comparisons takes half of a run's time, and the dictionary has the words that it would find.
      const build = ["--release", "--sanitizer", "none", "--no-trace-compares", "--codegen-units", "16"];
      const options = {
        max_total_time: seconds,
        max_len: bytes,
        len_control: 0,
        dict: writeDictionary(target, words),
        timeout: 60,
        malloc_limit_mb: 512,
        entropic_scale_per_exec_time: 1,
        print_final_stats: 1,
      };
      const flags = Object.entries(options).map(([name, value]) => `-${name}=${value}`);
      return run(program, ["run", "--fuzz-dir", folder, ...build, target, "--", ...flags]);
    },
  ]),
);
