// What the package is built from: the wasm modules in pkg/wasm, and the TypeScript in pkg/dist.
import { readFileSync, renameSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { bringUpToDate, type Step } from "./outputs.ts";
import { chosen, root, run, runAll, runPackage, TaskFailed } from "./shell.ts";
import { cargo, WASM_TARGET, wasmBindgen, wasmTools } from "./toolchain.ts";
import { typeScript } from "./typescript.ts";

/** Panic messages name source files, and those of a dependency lie in the builder's home. */
function withoutHome(): string[] {
  const flag = `--remap-path-prefix=${process.env.CARGO_HOME || join(homedir(), ".cargo")}=cargo`;
  return ["--config", `target.${WASM_TARGET}.rustflags=${JSON.stringify([flag])}`];
}

// A host optimises a whole function at a time. With the kernels inlined, the first vector took three times as long.
const KERNELS_APART = ["-O3", "--skip-pass=inlining-optimizing"];

// Inlining a function that has one caller makes the module smaller, but it then compresses worse.
const FEW_INLINED = ["--one-caller-inline-max-function-size", "30"];

// Functions with like names are alike, and compress better side by side. `-g` keeps the names for that, and a
// second run strips them. The lowest kilobyte is the far end of the stack, which only an overflow reaches.
const SMALLEST = ["-g", "--low-memory-unused", ...FEW_INLINED, "-Oz", "--gufa", "-Oz", "--reorder-functions-by-name"];

/** Adds `__wbg_reset_state`, with which pkg/src/host/instance.ts replaces the instance after a trap. */
const RESTARTABLE = "--experimental-reset-state-function";

async function optimise(module: string, level: string[]): Promise<void> {
  await runPackage("binaryen/bin/wasm-opt", [...level, "--strip-debug", "--strip-producers", module, "-o", module]);
}

/** `twin` is a cargo feature. The module is also built with it, as `<name>_<twin>_bg.wasm`, for the same glue code. */
function wasmModule(name: string, crate: string, sources: string[], quick: boolean, twin?: string): Step {
  const runs = name === "engine" ? [SMALLEST, []] : [twin ? KERNELS_APART : ["-O3"]];
  const profile = quick ? "quick" : "release";
  return {
    name,
    inputs: [...sources, "Cargo.toml", "Cargo.lock", ".cargo"],
    folder: "pkg/wasm",
    variants: [profile, "release"],
    tools: quick ? undefined : wasmTools,
    async make(staging) {
      const target = resolve(root, process.env.CARGO_TARGET_DIR || "target");
      const built = join(target, WASM_TARGET, profile, `${crate.replaceAll("-", "_")}.wasm`);
      const module = join(staging, `${name}_bg.wasm`);
      const compile = async (...features: string[]) => {
        const args = ["-p", crate, "--target", WASM_TARGET, "--profile", profile, "--target-dir", target];
        await cargo(["build", ...args, ...features, ...(quick ? [] : withoutHome())]);
        const flags = ["--target", "web", ...(name === "engine" ? [RESTARTABLE] : [])];
        await run(await wasmBindgen(), [built, ...flags, "--out-name", name, "--out-dir", staging]);
        for (const passes of quick ? [] : runs) await optimise(module, passes);
        return readFileSync(join(staging, `${name}.js`), "utf8");
      };
      const twinGlue = twin && (await compile("--features", twin));
      if (twin) renameSync(module, join(staging, `${name}_${twin}_bg.wasm`));
      const glue = await compile();
      if (twin && glue !== twinGlue) throw new TaskFailed(`The ${twin} feature changes the ${name}'s glue code.`);
    },
  };
}

/** Builds the named steps, or all. A quick build skips link-time optimisation, wasm-opt and type checks. */
export async function build({ only = [], quick = false }: { only?: string[]; quick?: boolean } = {}): Promise<void> {
  const steps = {
    engine: wasmModule(
      "engine",
      "purrsist-wasm",
      ["crate/cipher", "crate/engine", "crate/scan", "crate/text", "crate/wasm"],
      quick,
    ),
    graph: wasmModule("graph", "purrsist-graph-wasm", ["crate/scan", "crate/graph-wasm"], quick),
    encoder: wasmModule(
      "encoder",
      "purrsist-encoder-wasm",
      ["crate/bert", "crate/encoder", "crate/encoder-wasm"],
      quick,
      "relaxed",
    ),
    shards: wasmModule(
      "shards",
      "purrsist-shards-wasm",
      ["crate/bert", "crate/encoder", "crate/shards-wasm"],
      quick,
      "relaxed",
    ),
    importer: wasmModule("importer", "purrsist-import-wasm", ["crate/import", "crate/import-wasm"], quick),
    // Never quick: a second profile would compile its dependencies again, which is nearly all of its cost.
    ort: wasmModule("ort", "purrsist-ort-wasm", ["crate/ort-wasm"], false),
    ts: typeScript(quick),
  };
  await runAll(chosen(steps, only).map(([name, step]) => [name, () => bringUpToDate(step)]));
}
