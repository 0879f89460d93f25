// Keeps build output up to date: a step is skipped while its inputs are unchanged, runs in one process
// at a time, and replaces its files one by one, so that a running test or server never misses one.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { lock } from "proper-lockfile";
import { keep, restore } from "./kept-outputs.ts";
import { root, say } from "./shell.ts";

export interface Step {
  name: string;
  /** Files and folders, from the repository's root, that decide the output. */
  inputs: string[];
  /** The folder that receives the output. Steps may share one. */
  folder: string;
  /** How the output is made, and then any other way whose output would do as well. */
  variants: [string, ...string[]];
  /** For a slow step: what else decides the output, such as a compiler's version. Other clones then reuse it. */
  tools?: (() => Promise<string>) | undefined;
  /** Writes the output into an empty folder. */
  make(staging: string): Promise<void>;
}

interface Stamp {
  inputs: string;
  variant: string;
  files: string[];
}

const workshop = join(root, "pkg", ".build");

/** Every file at or under a path, in a stable order. */
export function filesUnder(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(path)
    .toSorted()
    .flatMap((name) => filesUnder(join(path, name)));
}

function fingerprintOf({ inputs }: Step): string {
  const hash = createHash("sha256");
  for (const file of [...inputs, "scripts/steps.ts"].flatMap((input) => filesUnder(join(root, input)))) {
    hash.update(`${relative(root, file)}\0`).update(readFileSync(file));
  }
  return hash.digest("hex");
}

function readStamp(path: string): Stamp | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8")) as Stamp;
  } catch {
    return undefined;
  }
}

async function refresh(step: Step): Promise<void> {
  const folder = join(root, step.folder);
  const stampPath = join(workshop, `${step.name}.json`);
  const stamp = readStamp(stampPath);
  const inputs = fingerprintOf(step);
  const current = stamp?.inputs === inputs && step.variants.includes(stamp.variant);
  if (current && stamp.files.every((file) => existsSync(join(folder, file)))) return;

  const staging = join(workshop, step.name);
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging);
  const key =
    step.tools &&
    createHash("sha256")
      .update(`${inputs} ${step.variants[0]} ${await step.tools()}`)
      .digest("hex");
  if (key && restore(step.name, key, staging)) {
    say(`Reusing ${step.name} (${step.variants[0]}) from the cache`);
  } else {
    say(`Building ${step.name} (${step.variants[0]})`);
    await step.make(staging);
    // A file that was edited meanwhile may or may not be in the output.
    if (key && inputs === fingerprintOf(step)) keep(step.name, key, staging);
  }

  const files = filesUnder(staging).map((file) => relative(staging, file));
  for (const file of files) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    renameSync(join(staging, file), join(folder, file));
  }
  for (const file of stamp?.files ?? []) {
    if (!files.includes(file)) rmSync(join(folder, file), { force: true });
  }
  writeFileSync(stampPath, JSON.stringify({ inputs, variant: step.variants[0], files } satisfies Stamp));
}

export async function bringUpToDate(step: Step): Promise<void> {
  mkdirSync(workshop, { recursive: true });
  const release = await lock(join(workshop, step.name), {
    realpath: false,
    stale: 30_000,
    retries: { forever: true, minTimeout: 250, maxTimeout: 1000 },
  });
  try {
    await refresh(step);
  } finally {
    await release();
  }
}
