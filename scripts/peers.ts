// The benchmarks' peers have a manifest of their own, so that only those who need them install them.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root, run, say } from "./shell.ts";

const bench = join(root, "bench");
const readJson = (path: string) => JSON.parse(readFileSync(join(bench, path), "utf8"));

/** Does nothing when the locked versions are there. */
export async function installPeers(): Promise<void> {
  const locked = readJson("package-lock.json").packages;
  const installed = Object.keys(readJson("package.json").dependencies).every((name) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(join(bench, manifest)) && readJson(manifest).version === locked[`node_modules/${name}`]?.version;
  });
  if (installed) return;
  say("Installing the benchmarks' peers");
  const npm = process.env.npm_execpath;
  const install = ["ci", "--prefix", bench, "--ignore-scripts", "--no-audit", "--no-fund", "--silent"];
  await (npm ? run(process.execPath, [npm, ...install]) : run("npm", install));
}
