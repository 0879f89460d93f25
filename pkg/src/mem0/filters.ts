// Mem0's filters as purrsist's, and the one user whom they name.

import { invalid, isObject, isText } from "../checks.js";
import { MemoryError } from "../error.js";
import type { Filter } from "../generated/types.js";
import { type Fields, refuseField, time, unsupported } from "./fields.js";
import { parseId } from "./ids.js";

/** Which memories a call is about. */
export interface Selection {
  user?: string | undefined;
  /** Absent when it is all of the user's. */
  filter?: Filter | undefined;
}

export const MAX_DEPTH = 16;
const RENAMED = { agent_id: "scope", run_id: "conversation", categories: "category" } as const;
const KNOWN = [
  "user_id",
  ...Object.keys(RENAMED),
  "created_at",
  "timestamp",
  "metadata",
  "memory_ids",
  "AND",
  "OR",
  "NOT",
];

/** What passes every one of the filters. */
export function select(filters: readonly unknown[]): Selection {
  // An id names its user too. Without that, it could match another user's record of the same id.
  const owners: Selection[] = [];

  function recordId(given: unknown): string {
    const { user, id } = parseId(given) ?? invalid("memory_ids must hold ids that a call returned.");
    owners.push({ user });
    return id;
  }

  function parse(given: unknown, depth: number): Selection {
    if (!isObject(given)) invalid('A filter must be an object, such as { "user_id": "alice" }.');
    if (depth > MAX_DEPTH) {
      throw new MemoryError("limit_exceeded", `filters are nested over ${MAX_DEPTH} levels deep. Flatten them.`);
    }
    return all(Object.entries(given).map(([name, value]) => parseField(name, value, depth)));
  }

  function parseField(name: string, value: unknown, depth: number): Selection {
    switch (name) {
      case "AND":
      case "OR":
      case "NOT": {
        const parts = (Array.isArray(value) ? value : [value]).map((part) => parse(part, depth + 1));
        if (parts.length === 0) invalid(`${name} is empty. Give it a filter, or leave it out.`);
        if (name !== "AND" && parts.some(({ user, filter }) => user === undefined && !filter)) {
          invalid(`${name} has an empty part, which would match everything. Give it a condition, or leave it out.`);
        }
        return { AND: all, OR: any, NOT: none }[name](parts);
      }
      case "user_id":
        return { user: oneUser(value) };
      case "agent_id":
      case "run_id":
      case "categories":
        return { filter: { [RENAMED[name]]: condition(value) } };
      case "created_at":
      case "timestamp":
        return { filter: { at: condition(value, (operand) => time(name, operand)) } };
      case "memory_ids":
        return { filter: { id: condition(value, recordId) } };
      case "metadata":
        return { filter: { metadata: isObject(value) ? mapValues(value, condition) : (value as never) } };
      default:
        return refuseField(name, KNOWN, ' Keys of your own go under "metadata".');
    }
  }

  const parts = filters.map((given) => parse(given, 1));
  return all(parts.concat(owners));
}

/** The operators have the same names on both sides, and the engine checks them. */
function condition(value: unknown, convert = (operand: unknown) => operand): never {
  const operands = (given: unknown) => (Array.isArray(given) ? given.map((one) => convert(one)) : convert(given));
  if (value === "*") return { exists: true } as never;
  return (isObject(value) ? mapValues(value, operands) : operands(value)) as never;
}

function mapValues<Value>(object: Fields, change: (value: unknown) => Value): Record<string, Value> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}

function acrossUsers(): never {
  return unsupported("filters that reach across users", "Name one user_id that holds for the whole filter.");
}

function oneUser(value: unknown): string {
  let named = value;
  if (isObject(value)) named = Object.keys(value).length === 1 ? (value.eq ?? value.in) : undefined;
  if (Array.isArray(named) && named.length === 1) [named] = named;
  if (named === undefined || named === "*" || Array.isArray(named)) acrossUsers();
  return isText(named) ? named : invalid("user_id must be a string that is not empty.");
}

function all(parts: Selection[]): Selection {
  const users = new Set(parts.flatMap(({ user }) => user ?? []));
  if (users.size > 1) acrossUsers();
  const filters = parts.flatMap(({ filter }) => filter ?? []);
  return { user: [...users][0], filter: filters.length > 1 ? { and: filters } : filters[0] };
}

function any(parts: Selection[]): Selection {
  const user = parts[0]?.user;
  if (parts.some((part) => part.user !== user)) acrossUsers();
  const filters = parts.flatMap(({ filter }) => filter ?? []);
  // A part with no condition matches all of the user's memories, and then so does the whole.
  return { user, filter: filters.length === parts.length ? { or: filters } : undefined };
}

function none(parts: Selection[]): Selection {
  if (parts.some(({ user }) => user !== undefined)) acrossUsers();
  return { filter: { not: parts.flatMap(({ filter }) => filter ?? []) } };
}
