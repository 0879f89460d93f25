// The tools with which a model manages its memory, defined once for every form in which they are offered.
//
// None of them erases. The app chooses the user and the scope, and no input can.

import { fields, invalid } from "../checks.js";
import type { Memory } from "../memory.js";
import { readBlocks, readMessage, recall, searchMemory } from "./reading.js";
import { targetOf, type Tool, type ToolName, type ToolTarget } from "./tool.js";
import { editBlock, remember, retire } from "./writing.js";

export type { Tool, ToolTarget } from "./tool.js";

export const TOOLS: readonly Tool[] = [remember, recall, retire, searchMemory, readMessage, readBlocks, editBlock];

export interface ToolChoice {
  /** The tools write to this scope, and read it together with the unscoped records. */
  scope?: string | undefined;
  /** The tools to offer. Default: all. */
  only?: readonly ToolName[] | undefined;
}

export function chooseTools(memory: Memory, options?: ToolChoice): { target: ToolTarget; tools: Tool[] } {
  const names = TOOLS.map(({ name }) => name);
  const { scope, only = names } = fields(options, "options", ["scope", "only"]);
  if (!Array.isArray(only) || !only.every((name) => names.includes(name))) {
    invalid(`only must be an array with some of ${names.join(", ")}.`);
  }
  return { target: targetOf(memory, scope), tools: TOOLS.filter(({ name }) => only.includes(name)) };
}
