// The benchmarks' peers have manifests of their own, so that only those who need them install them.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { installLocked, root, say } from "./shell.ts";

/** Does nothing when the locked versions are there. */
export async function installPeers(folder = "bench"): Promise<void> {
  const bench = join(root, folder);
  const readJson = (path: string) => JSON.parse(readFileSync(join(bench, path), "utf8"));
  const locked = readJson("package-lock.json").packages;
  const installed = Object.keys(readJson("package.json").dependencies).every((name) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(join(bench, manifest)) && readJson(manifest).version === locked[`node_modules/${name}`]?.version;
  });
  if (installed) return;
  say("Installing the benchmarks' peers");
  // Mem0 asks for a better-sqlite3 that must be compiled, and for packages that the benchmark does not use.
  await installLocked(bench, "--legacy-peer-deps");
}
