// Running the real `purrsist` command.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { openMemory } from "purrsist";
import { root, temporaryFolder } from "./setup.js";

export const CLI = join(root, "pkg/dist/cli/main.js");

const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("PURRSIST_")));

/** An empty working folder, and the command run in it. It has no embedder unless `env` says otherwise. */
export function workplace(variables = {}) {
  const folder = temporaryFolder();
  const storage = { path: join(folder, ".purrsist") };
  const env = { ...inherited, PURRSIST_EMBEDDER: "none", ...variables };

  /** With a `program`, the arguments are its own. */
  function start(args, options = {}, program = process.execPath) {
    const all = program === process.execPath ? [CLI, ...args] : args;
    const child = spawn(program, all, { cwd: folder, env: { ...env, ...options.env }, timeout: 100_000 });
    child.stdin.on("error", () => {});
    const read = (stream) => text(stream).catch(() => "");
    const ended = Promise.all([once(child, "close"), read(child.stdout), read(child.stderr)]);
    return { child, ended: ended.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) };
  }

  function run(args, options = {}, program = undefined) {
    const { child, ended } = start(args, options, program);
    child.stdin.end(options.input);
    return ended;
  }

  return {
    folder,
    storage,
    env,
    start,
    run,
    /** The result of a command that must succeed. */
    async json(args, options) {
      const { status, stdout, stderr } = await run([...args, "--json"], options);
      assert.equal(status, 0, stderr);
      return JSON.parse(stdout);
    },
    /** Runs it in a pseudo-terminal, made by util-linux's `script`. All that the terminal shows is in `stdout`. */
    inTerminal(args, options = {}) {
      const line = [process.execPath, CLI, ...args].map((word) => `'${word}'`).join(" ");
      return run(["-qec", line, "/dev/null"], { ...options, env: { TERM: "xterm", ...options.env } }, "script");
    },
    /** Lends the same memory as an app opens it. */
    async app(use, options) {
      const memory = await openMemory({ storage, embedder: false, ...options });
      return use(memory).finally(() => memory.close());
    },
  };
}
