// Finds the tools that npm cannot supply, and installs those that are missing.
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cache, findOnPath, output, root, run, say, TaskFailed } from "./shell.ts";

export const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";

function hasWasmTarget(env: NodeJS.ProcessEnv): boolean {
  const folder = output("rustc", ["--print", "target-libdir", "--target", WASM_TARGET], env);
  return folder !== undefined && existsSync(folder);
}

async function findRust(): Promise<NodeJS.ProcessEnv> {
  if (hasWasmTarget(process.env)) return process.env;

  const prefix = join(cache, "toolchain");
  const conda = { ...process.env, PATH: [join(prefix, "bin"), process.env.PATH].join(delimiter) };
  if (hasWasmTarget(conda)) return conda;

  if (findOnPath("rustup")) {
    say(`Adding the ${WASM_TARGET} target with rustup`);
    output("rustup", ["target", "add", WASM_TARGET]);
    if (hasWasmTarget(process.env)) return process.env;
    say("rustup could not add it");
  }
  if (findOnPath("micromamba")) {
    say(`Installing Rust ${CONDA_RUST} with the ${WASM_TARGET} target into ${prefix}`);
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`];
    await run("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, "-c", "conda-forge", ...packages]);
    if (hasWasmTarget(conda)) return conda;
  }
  throw new TaskFailed(
    `Building needs Rust with the ${WASM_TARGET} target. Install Rust from https://rustup.rs and run ` +
      `\`rustup target add ${WASM_TARGET}\`, or put micromamba on PATH, then try again.`,
  );
}

let rust: Promise<NodeJS.ProcessEnv> | undefined;

/** Runs cargo from a toolchain that can build for wasm. */
export async function cargo(args: string[], variables: NodeJS.ProcessEnv = {}): Promise<void> {
  await run("cargo", args, { ...(await (rust ??= findRust())), ...variables });
}

/** What decides a wasm module besides its sources. */
export async function wasmTools(): Promise<string> {
  const env = await (rust ??= findRust());
  const { version } = JSON.parse(readFileSync(join(root, "node_modules/binaryen/package.json"), "utf8"));
  const flags = Object.entries(env).filter(([name]) => /RUSTFLAGS|^CARGO_PROFILE_/.test(name));
  return JSON.stringify([output("rustc", ["--version"], env), version, flags]);
}

/** The wasm-bindgen program. It only reads modules built with exactly its own version of the crate. */
export async function wasmBindgen(): Promise<string> {
  const lock = readFileSync(join(root, "Cargo.lock"), "utf8");
  const version = /name = "wasm-bindgen"\r?\nversion = "(.+)"/.exec(lock)?.[1];
  if (version === undefined) throw new TaskFailed("Cargo.lock does not list wasm-bindgen.");

  const prefix = join(cache, `wasm-bindgen-${version}`);
  const cached = join(prefix, "bin", "wasm-bindgen");
  const found = ["wasm-bindgen", cached].find((path) => output(path, ["--version"])?.split(" ")[1] === version);
  if (found !== undefined) return found;

  say(`Installing wasm-bindgen ${version} into ${prefix}`);
  // Without `--locked`: a registry mirror may lack a version that the lock file of the tool itself pins.
  await cargo(["install", "wasm-bindgen-cli", "--bin", "wasm-bindgen", "--version", version, "--root", prefix]);
  return cached;
}

/** The manifest of the fuzz targets. They get the package's lock file, and so the libraries that ship. */
export function fuzzManifest(): string {
  copyFileSync(join(root, "Cargo.lock"), join(root, "fuzz", "Cargo.lock"));
  return join(root, "fuzz", "Cargo.toml");
}

/** The cargo-fuzz program. It runs the `cargo` on PATH, which needs a C++ compiler to build libFuzzer. */
export async function cargoFuzz(): Promise<string> {
  const prefix = join(cache, "cargo-fuzz");
  const cached = join(prefix, "bin", "cargo-fuzz");
  const found = ["cargo-fuzz", cached].find((path) => output(path, ["--version"]) !== undefined);
  if (found !== undefined) return found;

  say(`Installing cargo-fuzz into ${prefix}`);
  await cargo(["install", "cargo-fuzz", "--locked", "--debug", "--root", prefix]);
  return cached;
}
