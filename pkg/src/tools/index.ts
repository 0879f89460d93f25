// `purrsist/tools`: the tools with which a model manages its memory.

import { fields, invalid } from "../checks.js";
import type { Memory } from "../memory.js";
import { fileCommands, type MemoryFiles } from "./files.js";
import { forms, type MemoryTools } from "./forms.js";
import { targetOf, type ToolName } from "./tool.js";
import { chooseTools, type ToolChoice } from "./tools.js";

export type { MemoryFiles, MemoryTools, ToolName };
export type { FileCommand } from "./files.js";
export type { OwnTools, ToolForm } from "./forms.js";
export type { InputSchema, StandardSchema } from "./input.js";

export interface ToolOptions extends ToolChoice {
  /** Adds Anthropic's memory tool to the `anthropic` form. */
  files?: boolean | undefined;
}

/** The tools for one memory, in the forms of OpenAI, Anthropic and the AI SDK. */
export function memoryTools(memory: Memory, options?: ToolOptions): MemoryTools {
  const { files = false, ...choice } = fields(options, "options", ["scope", "only", "files"]);
  if (typeof files !== "boolean") invalid("files must be true or false.");
  const { target, tools } = chooseTools(memory, choice);
  return forms(target, tools, files ? fileCommands(target) : undefined);
}

/** The commands of Anthropic's memory tool, for `betaMemoryTool` of its SDK. */
export function memoryFiles(memory: Memory, options?: Pick<ToolOptions, "scope">): MemoryFiles {
  return fileCommands(targetOf(memory, fields(options, "options", ["scope"]).scope));
}
