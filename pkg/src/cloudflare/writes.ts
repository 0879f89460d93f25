// Which ops make a user's memory grow, for a server that lists its users and limits their size.

import { MemoryError } from "../error.js";
import type { METHODS, OTHER_ROUTES } from "../generated/commands.js";

/** The engine's table does not say how an op writes, so sets of them do. This holds them to its names. */
export type Write = Extract<(typeof METHODS | typeof OTHER_ROUTES)[number], { 1: "write" }>[0];

/** The ops that can create a user. */
export const ADDS: ReadonlySet<string> = new Set<Write>([
  "add",
  "addDocument",
  "remember",
  "import",
  "importRecords",
  "editBlock",
  "storeExchange",
  "editFile",
]);

export const grows = (op: string): boolean => ADDS.has(op) || op === "update";

/** Whether a call edits a block or a file, and adds no line. */
export function onlyRemoves(op: string, args: string): boolean {
  if (op !== "editBlock" && op !== "editFile") return false;
  const { edit, command } = JSON.parse(args) as { edit?: unknown; command?: unknown };
  if (op === "editFile") return command === "delete";
  return Object.keys(edit ?? {}).every((field) => field === "remove" || field === "drop");
}

export interface Size {
  bytes: number;
  most: number;
}

/** From 0 to 1, by the limit that is nearest. It is 1 only once that is reached. */
export const fullness = (sizes: Size[]): number =>
  Math.min(1, Math.floor(1000 * Math.max(...sizes.map(({ bytes, most }) => bytes / most))) / 1000);

export const full = (maxBytes: number): MemoryError =>
  new MemoryError(
    "storage_full",
    `This memory has reached the limit of ${maxBytes / 1e6} MB for one user, so nothing was added. ` +
      "It can still be searched and exported. Make room with delete or forget.",
  );
