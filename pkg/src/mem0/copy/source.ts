// Reads every memory out of Mem0, whose `getAll` gives only the first few unless it is asked for more.

import { invalid, isObject } from "../../checks.js";
import { MemoryError } from "../../error.js";
import type { Fields } from "../fields.js";

/** The `Memory` of `mem0ai/oss`, or the `MemoryClient` of `mem0ai`, in version 3. */
export interface Mem0Source {
  getAll(options: never): Promise<unknown>;
  users?(options: never): Promise<unknown>;
}

type Read = (options: object) => Promise<unknown>;

const PAGE_SIZE = 100;
const FIRST_TOP_K = 100;
const ENTITY_TYPES = new Set(["user", "agent", "app", "run"]);

/** The memories of these users, or else all. Each comes once, though it may belong to a user and to an agent. */
export async function readAll(source: Mem0Source, users: readonly string[] | undefined): Promise<Fields[]> {
  if (typeof source?.getAll !== "function") invalid("The source must be Mem0's Memory or MemoryClient.");
  const [getAll, entities] = [source.getAll.bind(source) as Read, source.users?.bind(source) as Read | undefined];
  const read = entities ? fromAccount : fromLibrary;
  const found = new Map<unknown, Fields>();
  for (const filters of users?.map((user_id) => ({ user_id })) ?? (await everyOwner(entities))) {
    for (const memory of await read(getAll, filters)) found.set(memory.id, memory);
  }
  // A vector store that takes "*" for a name finds nothing, and that must not pass for a finished copy.
  if (found.size === 0 && !users) {
    throw new MemoryError("not_found", "Mem0 listed no memories. Check its settings, or name its users in `users`.");
  }
  return [...found.values()];
}

/** Filters that together match every memory. Only an account can list its owners. */
async function everyOwner(entities: Read | undefined): Promise<Fields[]> {
  if (!entities) return [{ user_id: "*" }, { agent_id: "*" }, { run_id: "*" }];
  const owners = (await pages(entities, {})).filter(({ type }) => ENTITY_TYPES.has(String(type)));
  return owners.map(({ type, name }) => ({ [`${String(type)}_id`]: name }));
}

/** Outside an OR, a user's id may match only the memories that have no agent and no run. */
const fromAccount = (getAll: Read, filter: Fields) => pages(getAll, { filters: { OR: [filter] }, showExpired: true });

/** The library has no pages, so it is asked for more until it gives fewer than it could. */
async function fromLibrary(getAll: Read, filters: Fields): Promise<Fields[]> {
  for (let topK = FIRST_TOP_K; ; topK *= 10) {
    const { results } = listing(await getAll({ filters, topK, showExpired: true }));
    // Version 2 spells the id so. It ignores these options, and gives its first 100 memories, of any user.
    if (results.some((memory) => "userId" in memory)) invalid("Read Mem0's store with version 3 of mem0ai.");
    if (results.length < topK) return results;
  }
}

async function pages(read: Read, options: object): Promise<Fields[]> {
  const found = new Map<unknown, Fields>();
  for (let page = 1; ; page++) {
    const { results, next, count } = listing(await read({ ...options, page, pageSize: PAGE_SIZE }));
    const before = found.size;
    for (const result of results) found.set(`${String(result.type)} ${String(result.id)}`, result);
    if (next && found.size > before) continue;
    if (next || (typeof count === "number" && found.size < count)) {
      const cure = "Stop writing to it, and copy again with version 3 of mem0ai.";
      throw new MemoryError("invalid_argument", `Mem0 counted ${String(count)}, but listed ${found.size}. ${cure}`);
    }
    return [...found.values()];
  }
}

function listing(reply: unknown): Fields & { results: Fields[] } {
  if (isObject(reply) && Array.isArray(reply.results) && reply.results.every(isObject)) return reply as never;
  return invalid("Mem0 did not answer with { results }. Read it with version 3 of mem0ai.");
}
