// Anthropic's memory tool. The engine has its rules, and takes the model's input as it came.

import { invalid } from "../checks.js";
import { commandsOf } from "../command.js";
import type { FileEdit } from "../generated/types.js";
import type { ToolTarget } from "./tool.js";

export type FileCommand = "view" | "create" | "str_replace" | "insert" | "delete" | "rename";

/** One function for each command, as `betaMemoryTool` of Anthropic's SDK takes them. */
export type MemoryFiles = Record<FileCommand, (input: object) => Promise<string>>;

export function fileCommands({ memory, scope }: ToolTarget): MemoryFiles {
  const run = commandsOf(memory);
  const edit = (command: FileEdit) => (input: object) =>
    run<string>("editFile", { command, input: { ...input }, scope });
  return {
    view: (input) => run("viewFile", { input: { ...input }, scope }),
    create: edit("create"),
    str_replace: edit("str_replace"),
    insert: edit("insert"),
    delete: edit("delete"),
    rename: edit("rename"),
  };
}

export function runFileCommand(commands: MemoryFiles, input: unknown): Promise<string> {
  const name = (input as { command?: unknown } | null | undefined)?.command;
  if (typeof name !== "string" || !Object.hasOwn(commands, name)) {
    invalid(`command must be one of ${Object.keys(commands).join(", ")}.`);
  }
  return commands[name as FileCommand](input as object);
}
