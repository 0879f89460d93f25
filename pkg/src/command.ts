// How the middleware and the tools reach the engine's commands and parameters that `Memory` does not show.

import { invalid } from "./checks.js";
import type { OTHER_ROUTES } from "./generated/commands.js";

export type RunCommand = <Result>(op: (typeof OTHER_ROUTES)[number][0] | "delete", args: object) => Promise<Result>;

/** A memory has its `RunCommand` under this key. Unlike a private field, that can be read through a proxy. */
export const RUN_COMMAND: unique symbol = Symbol.for("purrsist.runCommand");

/** And under this one, the same for a server, which passes JSON text on as it came. */
export const RUN_JSON: unique symbol = Symbol("purrsist.runJson");

export function commandsOf(memory: object): RunCommand {
  const run = (memory as { [RUN_COMMAND]?: RunCommand })[RUN_COMMAND];
  return (
    run ?? invalid("Give the memory from openMemory or connectMemory, or a Proxy of it, not a copy of its methods.")
  );
}
