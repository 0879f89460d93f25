// Bundles the contenders for a host. No TypeScript loader then runs beside what is timed, and as the package is
// copied, a build during a run changes nothing.

import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build, type Plugin } from "esbuild";
import { filesUnder } from "../../scripts/outputs.ts";
import { root } from "../../scripts/shell.ts";

export const here = join(root, "bench", "speed");

/** hnswlib-wasm saves only to IndexedDB. This opens its files to us, so that one graph serves both hosts. */
const hnswlibFiles: Plugin = {
  name: "hnswlib's files",
  setup: ({ onLoad }) =>
    onLoad({ filter: /hnswlib-\w+\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(
        "return hnswlib.ready",
        "Module.files = FS; FS.syncfs = (_, done) => done(null); $&",
      ),
    })),
};

const forNode: Plugin = {
  name: "Node",
  setup({ onResolve }) {
    onResolve({ filter: /\/pkg\/(dist|wasm)\// }, ({ path }) => ({
      path: path.replace(/^.*\/pkg\//, "../pkg/"),
      external: true,
    }));
    onResolve({ filter: /^(@orama|@huggingface|mem0ai|onnxruntime)/ }, ({ path }) => ({ path, external: true }));
  },
};

const forPage: Plugin = {
  name: "page",
  setup({ onResolve, onLoad, resolve }) {
    onResolve({ filter: /\/node\.ts$/ }, () => ({ path: join(here, "realm", "page.ts") }));
    onResolve({ filter: /^onnxruntime-web$/ }, ({ kind, resolveDir }) =>
      resolve("onnxruntime-web/wasm", { kind, resolveDir }),
    );
    onResolve({ filter: /^dpack$/ }, ({ path }) => ({ path, namespace: "needs-node" }));
    onLoad({ filter: /./, namespace: "needs-node" }, () => ({
      contents: "export function parse() { throw new Error('It needs Node.') }; export { parse as serialize }",
    }));
  },
};

/** A folder with the package in pkg/, which goes when this process ends. Peers resolve from it. */
export function stage(): string {
  const parent = join(here, "node_modules", ".cache");
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, "run-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  for (const part of ["dist", "wasm"]) cpSync(join(root, "pkg", part), join(folder, "pkg", part), { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  return folder;
}

export async function bundle(staged: string, host: "node" | "page"): Promise<string> {
  const outdir = join(staged, host);
  const contenders = readdirSync(join(here, "contenders")).map((name) => join(here, "contenders", name));
  const shared = { outdir, entryNames: "[name]", bundle: true, format: "esm", logLevel: "error" } as const;
  if (host === "node") {
    const entryPoints = [...contenders, join(here, "realm", "child.ts")];
    await build({ ...shared, entryPoints, platform: "node", plugins: [forNode, hnswlibFiles] });
    return outdir;
  }
  const entryPoints = contenders.filter((file) => basename(file) !== "mem0.ts");
  await build({ ...shared, entryPoints, splitting: true, plugins: [forPage, hnswlibFiles] });
  const helpers = filesUnder(join(root, "pkg", "dist", "browser")).filter((file) => file.endsWith("-worker.js"));
  const workers = ["worker.ts", "peer-worker.ts"].map((name) => join(here, "realm", name));
  await build({ ...shared, entryPoints: [...workers, ...helpers] });
  for (const name of ["engine_bg.wasm", "graph_bg.wasm"]) cpSync(join(staged, "pkg", "wasm", name), join(outdir, name));
  writeFileSync(join(outdir, "index.html"), "<!doctype html><title>Benchmark</title>");
  return outdir;
}
