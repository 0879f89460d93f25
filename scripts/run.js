// The entry of every npm script: `node scripts/run.js build` runs scripts/build.ts.
// It is plain JavaScript because it starts before the TypeScript loader is installed.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const root = new URL("..", import.meta.url);

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(new URL(path, root), "utf8"));

function dependenciesAreInstalled() {
  const { optionalDependencies, devDependencies } = readJson("package.json");
  const locked = readJson("package-lock.json").packages;
  return Object.keys({ ...optionalDependencies, ...devDependencies }).every((name) => {
    const folder = `node_modules/${name}`;
    const manifest = `${folder}/package.json`;
    return existsSync(new URL(manifest, root)) && readJson(manifest).version === locked[folder]?.version;
  });
}

if (!dependenciesAreInstalled()) {
  // `--ignore-scripts` keeps `postprepare`, which leads back here, from running. The other flags undo
  // what an outer `npm pack --dry-run` or `npm install -g` hands down in the environment.
  const command = "npm ci --ignore-scripts --include=dev --no-audit --no-fund --no-dry-run --no-global";
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const [task] = process.argv.splice(2, 1);
const { register } = await import("tsx/esm/api");
register();
try {
  await import(`./${task}.ts`);
} catch (error) {
  if (!(error instanceof Error) || error.name !== "TaskFailed") throw error;
  console.error(error.message);
  process.exitCode = 1;
}
