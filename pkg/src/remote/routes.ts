// The HTTP routes of a memory, which the Worker serves and `connectMemory` calls.
//
// Each method of `Memory` is a POST to its name, with its parameters as the fields of a JSON object. After adding
// a row, run `npm run openapi`.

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
  add: ["write", "messages", "options"],
  addDocument: ["write", "document", "sections", "options"],
  focus: ["read", "place"],
  remember: ["write", "text", "options"],
  search: ["read", "query", "options"],
  context: ["read", "query", "options"],
  why: ["read", "query", "id", "options"],
  nearest: ["read", "text", "options"],
  get: ["read", "id"],
  around: ["read", "id", "options"],
  list: ["read", "options"],
  conversations: ["read", "options"],
  entities: ["read", "options"],
  graph: ["read", "options"],
  update: ["write", "id", "changes"],
  retire: ["write", "id", "options"],
  blocks: ["read", "options"],
  editBlock: ["write", "name", "edit", "options"],
  blockHistory: ["read", "name", "options"],
  window: ["write", "conversation", "options"],
  consolidate: ["write", "options"],
  history: ["read", "id"],
  revert: ["write", "options"],
  rewind: ["write", "id"],
  delete: ["write", "id", "options"],
  forget: ["write", "filter"],
  clear: ["write"],
  idle: ["wait"],
  flush: ["wait"],
  failed: ["read"],
  retry: ["write"],
  rebuildFacts: ["write"],
  export: ["read", "options", "cursor"],
  import: ["write", "text", "cursor", "last"],
  doctor: ["write", "options"],
  importRecords: ["write", "records"],
  stats: ["read"],
};
