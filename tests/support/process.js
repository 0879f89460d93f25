// Running other processes from a test.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { root } from "./setup.js";

/** Runs a program to its end and returns what it printed. One that never ends fails its test. */
export async function run(program, args, options = {}) {
  const { stdout } = await promisify(execFile)(program, args, { cwd: root, timeout: 400_000, ...options });
  return stdout;
}

/**
 * Calls `program(purrsist, input)` in a new Node process and returns its result, through JSON.
 * The function travels as source text, so it can use nothing from around it.
 */
export async function inNewProcess(program, input, { env, ...options } = {}) {
  const source = `
    const purrsist = await import("purrsist");
    console.log(JSON.stringify((await (${program})(purrsist, JSON.parse(process.argv[1]))) ?? null));`;
  const args = ["--input-type=module", "--eval", source, JSON.stringify(input ?? null)];
  return JSON.parse(await run(process.execPath, args, { ...options, env: { ...process.env, ...env } }));
}
