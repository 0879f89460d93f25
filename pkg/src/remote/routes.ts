// The HTTP routes of a memory, which the Worker serves and `connectMemory` calls.
//
// Each method of `Memory` is a POST to its name, with its parameters as the fields of a JSON object.

import { COMMANDS } from "../generated/commands.js";
import type { Memory } from "../memory.js";

export const PREFIX = "/purrsist/v1";

/** A "write" may change records. A "wait" lasts as long as background work does, so it holds up no other call. */
export type Effect = "read" | "write" | "wait";

/** The methods that do their work where they are called. */
type Local = "on" | "off" | "close" | symbol;

/** `import` reads other products' files where it is called, and sends their records. */
type Extra = "importRecords";

/** The effect of each op, and its fields. The Worker refuses any other op or field: those are the host's own. */
export const ROUTES: Record<Exclude<keyof Memory, Local> | Extra, readonly [Effect, ...fields: string[]]> = {
  ...COMMANDS,
  idle: ["wait"],
  flush: ["wait"],
};
