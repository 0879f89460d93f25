// The HTTP routes of a memory, which the Worker serves and `connectMemory` calls.
//
// Each method of `Memory` is a POST to its name, with its parameters as the fields of a JSON object.

import { METHODS, OTHER_ROUTES } from "../generated/commands.js";

export const PREFIX = "/purrsist/v1";

/** A "write" may change records. A "wait" lasts as long as background work does, so it holds up no other call. */
export type Effect = "read" | "write" | "wait";

const WAITS = [
  ["idle", "wait"],
  ["flush", "wait"],
] as const;

/** The effect of each op, and its fields. The Worker refuses any other op or field: those are the host's own. */
export const ROUTES: Record<string, readonly [Effect, ...fields: string[]]> = /* @__PURE__ */ routes();

function routes(): typeof ROUTES {
  return Object.fromEntries([...METHODS, ...OTHER_ROUTES, ...WAITS].map(([op, ...rest]) => [op, rest]));
}
