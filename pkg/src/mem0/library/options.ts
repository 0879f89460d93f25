// The options of the library's calls, respelt as those of the hosted API, whose parsers do the rest.

import { invalid, isObject } from "../../checks.js";
import { MemoryError } from "../../error.js";
import type { Filter, ListOptions } from "../../generated/types.js";
import { count, type Fields, fields, flag, unsupported } from "../fields.js";
import { MAX_DEPTH, select, type Selection } from "../filters.js";
import { parseAdd, parseDeleteAll, parseSearch, parseUpdate } from "../requests.js";

/** In the metadata of a message that is a memory itself. Other messages are only the sources of facts. */
export const VERBATIM = "mem0_verbatim";

const IDS = new Map([
  ["userId", "user_id"],
  ["agentId", "agent_id"],
  ["runId", "run_id"],
]);
const ENTITY = ["userId", "agentId", "runId"] as const;
const ID_KEYS = new Set([...IDS].flat());
const READING = [...ENTITY, "filters", "topK", "limit", "showExpired"] as const;
const NOT_METADATA = new Set([...ID_KEYS, "actor_id", VERBATIM]);
const NOT_FILTERED = new Set(["data", "hash", "updatedAt", "attributedTo"]);
const MAX_LISTED = 10_000;

function object(name: string, given: unknown): Fields {
  const value = given ?? {};
  return isObject(value) ? value : invalid(`${name} must be an object.`);
}

/** Mem0 takes a number as an id too, and trims it. */
function trimmed(name: string, id: unknown): unknown {
  if (typeof id !== "string" && typeof id !== "number") return id;
  return String(id).trim() || invalid(`${name} must not be empty.`);
}

/** The ids that are given, under their names in the hosted API. */
function entities(given: Fields): Fields {
  const named = Object.entries(given).filter(([name, id]) => ID_KEYS.has(name) && id !== undefined && id !== null);
  return Object.fromEntries(named.map(([name, id]) => [IDS.get(name) ?? name, trimmed(name, id)]));
}

function needEntity(): never {
  return invalid(
    "Say whose memories these are, with userId, agentId or runId, or user_id, agent_id or run_id in filters.",
  );
}

/** Mem0 keeps the day of expiry in the metadata, and lets no metadata pose as an id. */
function parseMetadata(given: unknown, day: unknown): Fields {
  const kept = Object.entries(object("metadata", given)).filter(([key]) => !NOT_METADATA.has(key));
  const isDay = typeof day === "string" && new Date(`${day}T00:00:00Z`).toJSON()?.slice(0, 10) === day;
  if (day !== undefined && day !== null && !isDay) invalid("expirationDate must be a day, as YYYY-MM-DD.");
  return { ...Object.fromEntries(kept), ...(day !== undefined && { expiration_date: day }) };
}

export function addRequest(messages: unknown, options: unknown) {
  const known = [...ENTITY, "filters", "metadata", "infer", "expirationDate"] as const;
  const given = fields(object("options", options), known);
  const said = (Array.isArray(messages) ? messages : [{ role: "user", content: messages }]).map((message) =>
    isObject(message)
      ? { role: message.role, content: message.content }
      : invalid("A message must be { role, content }."),
  );
  if (said.every(({ content }) => (typeof content === "string" ? !content.trim() : !content))) {
    invalid("messages is empty. Give a string, or an array of { role, content }.");
  }
  const request = parseAdd({
    ...entities(given),
    filters: entities(fields(object("filters", given.filters), [...ID_KEYS])),
    messages: said,
    metadata: parseMetadata(given.metadata, given.expirationDate),
    infer: given.infer,
  });
  if ((request.user ?? request.options.scope ?? request.options.conversation) === undefined) needEntity();
  return request;
}

/** In the library, a key that Mem0 does not own is one of the metadata, and an array lists what it may be. */
function hostedFilter(given: unknown, depth = 1): Fields {
  if (depth > MAX_DEPTH) throw new MemoryError("limit_exceeded", "filters are nested too deeply. Flatten them.");
  const filter = object("A filter", given);
  const [hosted, metadata] = [entities(filter), new Map<string, unknown>()];
  for (const [key, value] of Object.entries(filter)) {
    if (NOT_FILTERED.has(key)) unsupported(`filters on ${key}`, "Filter by createdAt, or by a key of the metadata.");
    if (["AND", "OR", "NOT"].includes(key)) hosted[key] = [value].flat().map((part) => hostedFilter(part, depth + 1));
    else if (key === "createdAt") hosted.created_at = value;
    else if (!ID_KEYS.has(key)) metadata.set(key, Array.isArray(value) ? { in: value } : (value ?? null));
  }
  return metadata.size > 0 ? { ...hosted, metadata: Object.fromEntries(metadata) } : hosted;
}

function namesEntity(filter: Fields): boolean {
  return Object.keys(filter).some((key) => ID_KEYS.has(key)) || ((filter.AND ?? []) as Fields[]).some(namesEntity);
}

export interface Reading {
  /** Absent when the call reads every user's memories. */
  userId: string | undefined;
  options: Pick<ListOptions, "allScopes" | "filter"> & { limit: number };
}

function reading(given: Partial<Record<(typeof READING)[number], unknown>>): Reading {
  const [beside, filters] = [entities(given), hostedFilter(given.filters)];
  if (!namesEntity(beside) && !namesEntity(filters)) needEntity();
  const { user, filter } = select([beside, filters]);
  const parts: Filter[] = [{ or: [{ kind: "fact" }, { metadata: { [VERBATIM]: true } }] }, filter ?? {}];
  if (!flag("showExpired", given.showExpired)) {
    parts.push({ not: { metadata: { expiration_date: { gte: "0", lt: new Date().toISOString().slice(0, 10) } } } });
  }
  // Only version 2 has ids beside the filters, and its default is the larger.
  const most = given.topK ?? given.limit ?? (namesEntity(beside) ? 100 : 20);
  const limit = most === 0 ? 0 : count("topK", most, MAX_LISTED)!;
  return { userId: user, options: { allScopes: true, filter: { and: parts }, limit } };
}

export const listRequest = (options: unknown) => reading(fields(object("options", options), READING));

export function searchRequest(query: unknown, options: unknown) {
  // Without a reranker, which the constructor refuses, `rerank` does nothing in Mem0 either.
  const given = fields(object("options", options), [...READING, "threshold", "explain", "rerank"]);
  const { threshold } = parseSearch({ query, threshold: given.threshold });
  return { ...reading(given), threshold, explain: flag("explain", given.explain) };
}

export function updateRequest(options: unknown): { text: string | undefined; metadata: Fields } {
  const all = typeof options === "string" ? { text: options } : object("options", options);
  const { data, text = data, metadata } = fields(all, ["text", "data", "metadata", "expirationDate"]);
  // A null takes the day of expiry away.
  const changed = parseMetadata(metadata, all.expirationDate);
  const changesMetadata = metadata !== undefined || all.expirationDate !== undefined;
  return { text: parseUpdate({ text, metadata: changesMetadata ? changed : undefined }).text, metadata: changed };
}

export function deleteAllRequest(options: unknown): Selection {
  const named = entities(fields(object("options", options), ENTITY));
  if (!namesEntity(named)) invalid("Say what to delete, with userId, agentId or runId. To delete all, call reset.");
  return parseDeleteAll(named);
}
