// Where things are, and how the scripts run other programs.
import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Tools that the scripts install. They outlive a clone, and all clones share them. */
export const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "purrsist");

/** A failure that its message explains, so it is printed without a stack. */
export class TaskFailed extends Error {
  override name = "TaskFailed";
}

/** Progress goes to stderr, because `npm pack --json` passes our stdout on as its own. */
export function say(line: string): void {
  console.error(`» ${line}`);
}

export function run(program: string, args: string[], env = process.env): Promise<void> {
  return new Promise((resolve, reject) => {
    const fail = (cause: string) => reject(new TaskFailed(`${[program, ...args].join(" ")}: ${cause}`));
    spawn(program, args, { cwd: root, env, stdio: "inherit" })
      .on("error", (error) => fail(error.message))
      .on("exit", (code, signal) => (code === 0 ? resolve() : fail(`ended with ${signal ?? `code ${code}`}`)));
  });
}

/** Runs a program from node_modules by its script, which needs no shell on any system. */
export function runPackage(script: string, args: string[]): Promise<void> {
  return run(process.execPath, [join(root, "node_modules", script), ...args]);
}

/** Installs exactly what the lock file in `folder` pins, and runs none of its scripts. */
export function installLocked(folder: string, ...flags: string[]): Promise<void> {
  const args = ["ci", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--silent", ...flags];
  const npm = process.env.npm_execpath;
  return npm ? run(process.execPath, [npm, ...args]) : run("npm", args);
}

/** What a program prints, or undefined when it is missing or fails. */
export function output(program: string, args: string[], env = process.env): string | undefined {
  const { status, stdout } = spawnSync(program, args, { cwd: root, env, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

export function findOnPath(name: string): string | undefined {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, file)).find((path) => existsSync(path));
}

/** Runs every step even when one fails, so that one run reports all that is wrong. */
export async function runAll(steps: Iterable<[name: string, step: () => unknown]>): Promise<void> {
  const failed: string[] = [];
  for (const [name, step] of steps) {
    try {
      await step();
    } catch (error) {
      if (!(error instanceof TaskFailed)) throw error;
      console.error(error.message);
      failed.push(name);
    }
  }
  if (failed.length > 0) throw new TaskFailed(`These steps failed: ${failed.join(", ")}.`);
}

/** The steps named on the command line, or all of them when it names none. */
export function chosen<Step>(steps: Record<string, Step>, names: string[]): [string, Step][] {
  const unknown = names.find((name) => !Object.hasOwn(steps, name));
  if (unknown !== undefined) {
    throw new TaskFailed(`There is no step "${unknown}". Choose from: ${Object.keys(steps).join(", ")}.`);
  }
  return Object.entries(steps).filter(([name]) => names.length === 0 || names.includes(name));
}
