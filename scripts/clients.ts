// Other people's clients and libraries, which the tests drive. They are no dependency of the product, and are
// installed outside the checkout, so that a fresh clone finds them there.
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cache, findOnPath, installLocked, output, root, run, say, TaskFailed } from "./shell.ts";

const source = join(root, "tests", "clients");
const NPM_FILES = ["package.json", "package-lock.json", ".npmrc"];

/** The last release that speaks version 2 of Mem0's API, and one that speaks version 3. */
const PYTHON_CLIENTS = { v2: "mem0ai==1.0.11", v3: "mem0ai==2.2.1" };

export const python = process.platform === "win32" ? "python" : "python3";

/** A folder named for what it is made from. It appears whole or not at all, also when two runs make it at once. */
async function cached(name: string, inputs: string[], make: (staging: string) => Promise<void>): Promise<string> {
  const parent = join(cache, "clients");
  const folder = join(parent, `${name}-${createHash("sha256").update(inputs.join("\0")).digest("hex").slice(0, 16)}`);
  if (existsSync(folder)) return folder;
  say(`Installing the ${name} clients for the tests`);
  mkdirSync(parent, { recursive: true });
  const staging = mkdtempSync(`${folder}.`);
  try {
    await make(staging);
    if (!existsSync(folder)) renameSync(staging, folder);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return folder;
}

/** Installs what the lock file in `from` pins, and returns the folder that holds the node_modules. */
function locked(name: string, from: string): Promise<string> {
  const inputs = NPM_FILES.map((file) => readFileSync(join(from, file), "utf8"));
  return cached(name, inputs, async (staging) => {
    for (const file of NPM_FILES) copyFileSync(join(from, file), join(staging, file));
    await installLocked(staging);
  });
}

export const javaScriptClients = () => locked("JavaScript", source);

/** The bundlers and linters that the packed package is tried with. */
export const packageTools = () => locked("packaging", join(root, "tests", "package", "tools"));

/** A program from conda-forge's package `spec`, installed once. */
async function fromCondaForge(program: string, spec: string): Promise<string> {
  const prefix = join(cache, spec.replace("nodejs=", "node-"));
  const path = join(prefix, "bin", program);
  if (output(path, ["--version"])) return path;
  if (!findOnPath("micromamba")) throw new TaskFailed(`This needs ${spec}, or micromamba on PATH to install it.`);
  say(`Installing ${spec} into ${prefix}`);
  await run("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, "-c", "conda-forge", spec]);
  return path;
}

/** This Node if it is of that major version, and otherwise one from conda-forge. */
export async function nodeOfVersion(major: number): Promise<string> {
  if (Number.parseInt(process.versions.node) === major) return process.execPath;
  return fromCondaForge("node", `nodejs=${major}`);
}

export async function runtime(name: "bun" | "deno"): Promise<string> {
  return findOnPath(name) ?? fromCondaForge(name, name);
}

/** A Node that can run `mem0ai/oss`. Its SQLite comes prebuilt only for Node 22 and later, and crashes Node 20. */
export async function nodeForMem0(): Promise<string> {
  return Number.parseInt(process.versions.node) >= 22 ? process.execPath : nodeOfVersion(22);
}

/** The folder that holds `v2`, `v3` and the `libraries` that they share, each for PYTHONPATH. */
export function pythonClients(): Promise<string> {
  const version = output(python, ["-c", "import sys, pip; assert sys.version_info >= (3, 11); print(sys.version)"]);
  if (!version) throw new TaskFailed(`The tests of Mem0's Python client need ${python} 3.11 or later, with pip.`);
  const requirements = join(source, "requirements.txt");
  const inputs = [version, readFileSync(requirements, "utf8"), ...Object.values(PYTHON_CLIENTS)];
  return cached("Python", inputs, async (staging) => {
    const pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", "--no-compile"];
    const install = (folder: string, ...what: string[]) =>
      run(python, [...pip, "--only-binary", ":all:", "--target", join(staging, folder), ...what]);
    await install("libraries", "--requirement", requirements);
    for (const [folder, client] of Object.entries(PYTHON_CLIENTS)) await install(folder, client);
  });
}

export async function installClients(): Promise<void> {
  await javaScriptClients();
  await pythonClients();
}
