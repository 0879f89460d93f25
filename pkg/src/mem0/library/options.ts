// The options of the library's calls, respelt as those of the hosted API, whose parsers do the rest.

import { invalid, isObject } from "../../checks.js";
import { MemoryError } from "../../error.js";
import type { Filter, ListOptions } from "../../generated/types.js";
import { count, type Fields, fields, flag, refuseField, unsupported } from "../fields.js";
import { MAX_DEPTH, select, type Selection } from "../filters.js";
import { hasEmptyPart, parseAdd, parseDeleteAll, parseSearch, parseUpdate } from "../requests.js";

/** In a message's metadata: `true` if it is a memory itself, `false` if it is only there for the LLM to read. */
export const VERBATIM = "mem0_verbatim";

/** In the metadata of a memory that was copied from Mem0: when it last changed there. */
export const UPDATED_AT = "mem0_updated_at";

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
/** Mem0 ignores these on a message, where purrsist would take them as its own. */
const NOT_PASSED = new Set(["id", "at", "metadata", "place", "speaker", "conversation", "scope", "infer"]);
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

/** A blank id, such as that of a session with no user, must not make a call reach further than the app meant. */
function refuseBlankIds(given: Fields, reach: string): void {
  const blank = Object.keys(given).find((name) => ID_KEYS.has(name) && (given[name] ?? undefined) === undefined);
  if (blank) invalid(`${blank} is ${String(given[blank])}, so this call would ${reach}. Give one, or leave it out.`);
}

/** For a call by id. A second argument that is no object may be the index that `map` passes. */
export function noOptions(method: string, given: unknown): void {
  if (isObject(given) && Object.keys(given).length > 0) invalid(`${method} takes only an id, which names its user.`);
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

/** A provider's message, whole. One that holds nothing is left out, as when a model's reply was `null`. */
function parseMessage(given: unknown): Fields[] {
  if (!isObject(given)) invalid("A message must be an object, such as { role, content }.");
  // LangChain's `id` is no id: it is the path of the message's class, which gives its role.
  const passed = Object.entries(given).filter(
    ([name, value]) => !NOT_PASSED.has(name) || (name === "id" && Array.isArray(value)),
  );
  const isBlank = (value: unknown) => !value || (typeof value === "string" ? !value.trim() : hasNoItems(value));
  return passed.every(([name, value]) => name === "role" || isBlank(value)) ? [] : [Object.fromEntries(passed)];
}

const hasNoItems = (value: unknown) => Array.isArray(value) && value.length === 0;

export function addRequest(messages: unknown, options: unknown) {
  const known = [...ENTITY, "filters", "metadata", "infer", "expirationDate"] as const;
  const all = object("options", options);
  const given = fields(all, known);
  const said = (Array.isArray(messages) ? messages : [{ role: "user", content: messages }]).flatMap(parseMessage);
  if (said.length === 0) invalid("messages is empty. Give a string, or an array of { role, content }.");
  const request = parseAdd({
    ...entities(given),
    filters: entities(fields(object("filters", given.filters), [...ID_KEYS])),
    messages: said,
    metadata: parseMetadata(given.metadata, given.expirationDate),
    infer: given.infer,
  });
  if ((request.user ?? request.options.scope ?? request.options.conversation) === undefined) needEntity();
  if (request.user === undefined) {
    for (const ids of [all, object("filters", given.filters)]) refuseBlankIds(ids, "store what all users share");
  }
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

function refuseEmptyParts(filters: unknown): void {
  if (hasEmptyPart(filters)) {
    invalid("filters name no user, and a part of them is undefined or empty. Give user_id, or leave that part out.");
  }
}

function namesEntity(filter: Fields): boolean {
  return Object.keys(filter).some((key) => ID_KEYS.has(key)) || ((filter.AND ?? []) as Fields[]).some(namesEntity);
}

export interface Reading {
  /** Absent when the call reads every user's memories. */
  userId: string | undefined;
  options: Pick<ListOptions, "allScopes" | "filter"> & { limit: number };
}

function reading(options: unknown, more: readonly string[] = []): Reading {
  const all = object("options", options);
  const given = fields(all, [...READING, ...more]);
  const [beside, filters] = [entities(given), hostedFilter(given.filters)];
  if (!namesEntity(beside) && !namesEntity(filters)) needEntity();
  const { user, filter } = select([beside, filters]);
  if (user === undefined) {
    refuseBlankIds(all, "read every user's memories");
    if (Object.keys(object("filters", given.filters)).length > 0) refuseEmptyParts(given.filters);
  }
  const parts: Filter[] = [{ or: [{ kind: "fact" }, { metadata: { [VERBATIM]: true } }] }, ...(filter ? [filter] : [])];
  if (!flag("showExpired", given.showExpired)) {
    parts.push({ not: { metadata: { expiration_date: { gte: "0", lt: new Date().toISOString().slice(0, 10) } } } });
  }
  // Only version 2 has ids beside the filters, and its default is the larger.
  const most = given.topK ?? given.limit ?? (namesEntity(beside) ? 100 : 20);
  const limit = most === 0 ? 0 : count("topK", most, MAX_LISTED)!;
  return { userId: user, options: { allScopes: true, filter: { and: parts }, limit } };
}

export const listRequest = (options: unknown) => reading(options);

export function searchRequest(query: unknown, options: unknown) {
  // Without a reranker, which the constructor refuses, `rerank` does nothing in Mem0 either.
  const read = reading(options, ["threshold", "explain", "rerank"]);
  const given = object("options", options);
  const { threshold } = parseSearch({ query, threshold: given.threshold });
  return { ...read, threshold, explain: flag("explain", given.explain ?? undefined) };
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
  const all = object("options", options);
  refuseBlankIds(all, "delete more than it names");
  // Mem0 would ignore any other option. Even a blank one shows that the app meant to narrow the call.
  const unknown = Object.keys(all).find((name) => !(ENTITY as readonly string[]).includes(name));
  if (unknown !== undefined) refuseField(unknown, ENTITY);
  const named = entities(all);
  if (!namesEntity(named)) invalid("Say what to delete, with userId, agentId or runId. To delete all, call reset.");
  return parseDeleteAll(named);
}
