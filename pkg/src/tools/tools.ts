// The tools with which a model manages its memory, defined once for every form in which they are offered.
//
// None of them erases. The app chooses the user and the scope, and no input can.

import { readBlocks, readMessage, recall, searchMemory } from "./reading.js";
import type { Tool } from "./tool.js";
import { editBlock, remember, retire } from "./writing.js";

export type { Tool, ToolTarget } from "./tool.js";

export const TOOLS: readonly Tool[] = [remember, recall, retire, searchMemory, readMessage, readBlocks, editBlock];
