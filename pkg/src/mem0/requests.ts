// The options of Mem0's calls as purrsist's. Nothing here touches a memory, so a bad call changes nothing.

import { invalid, isObject } from "../checks.js";
import { MemoryError } from "../error.js";
import type { AddOptions, RecordChanges, ListOptions, MessageInput, SearchOptions } from "../generated/types.js";
import { count, type Fields, fields, flag, time, unsupported } from "./fields.js";
import { select, type Selection } from "./filters.js";
import { type Mem0Field, MEM0_FIELDS } from "./records.js";

const ENTITIES = ["user_id", "agent_id", "run_id"] as const;
const READING = [
  ...ENTITIES,
  "filters",
  "metadata",
  "categories",
  "start_date",
  "end_date",
  "fields",
  "show_expired",
  // Only facts that still hold are read anyway.
  "latest_only",
] as const;

export const MAX_RESULTS = 1000;
const PAGE_SIZE = 100;
const MAX_PAGE = 1_000_000;
/** Mem0's is 0.1, but a broad question such as "what do you know about me?" scores about 0.015 here. */
const THRESHOLD = 0;

export interface AddRequest {
  user: unknown;
  messages: string | MessageInput[];
  options: AddOptions;
}

export function parseAdd(given: Fields): AddRequest {
  // Whatever `async_mode` says, the messages are stored before the call returns.
  const known = [...ENTITIES, "messages", "filters", "metadata", "infer", "timestamp", "async_mode"] as const;
  const { messages, filters = {}, metadata, infer, timestamp, ...top } = fields(given, known);
  if (!isObject(filters)) invalid("filters must be an object.");
  const filtered = fields(filters, ENTITIES);
  const [user, scope, conversation] = ENTITIES.map((name) => {
    const value = top[name] ?? filtered[name];
    if (value !== (filtered[name] ?? value)) invalid(`${name} is given twice, with two values. Give one.`);
    if (value === undefined || (typeof value === "string" && value !== "" && value !== "*")) return value;
    return invalid(`${name} must be a name: a string other than "" and "*".`);
  });
  const options = { scope, conversation, metadata, infer: flag("infer", infer), at: time("timestamp", timestamp) };
  return { user, messages: parseMessages(messages), options: options as AddOptions };
}

/** Mem0 allows one bare part as content, where purrsist takes an array of parts. */
function parseMessages(given: unknown): string | MessageInput[] {
  if (typeof given === "string") return given;
  if (given === undefined) invalid("messages is missing. Give a string, or an array of { role, content }.");
  return (Array.isArray(given) ? given : [given]).map((message) =>
    isObject(message) && isObject(message.content) ? { ...message, content: [message.content] } : message,
  );
}

interface Reading<Options> {
  user: string | undefined;
  options: Options;
  /** The only fields to return, besides the id. */
  only: Mem0Field[] | undefined;
}

function parseReading(given: Partial<Record<(typeof READING)[number], unknown>>): Reading<SearchOptions> {
  const { user_id, agent_id, run_id, metadata, categories, start_date, end_date, filters = {} } = given;
  // A day as the end of a range includes that day.
  const end =
    typeof end_date === "string" && /^\d{4}-\d\d-\d\d$/.test(end_date) ? `${end_date}T23:59:59.999` : end_date;
  const created_at = (start_date ?? end) === undefined ? undefined : defined({ gte: start_date, lte: end });
  const beside = defined({ user_id, agent_id, run_id, metadata, categories, created_at });
  const { user, filter } = select([beside, filters]);
  const ended = flag("show_expired", given.show_expired) && !flag("latest_only", given.latest_only);
  // With no agent_id, Mem0 reads what every agent knows of the user.
  return { user, options: { allScopes: true, filter, ended }, only: parseOnly(given.fields) };
}

const defined = (object: Fields) =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));

function parseOnly(given: unknown): Mem0Field[] | undefined {
  if (given === undefined) return undefined;
  if (Array.isArray(given) && given.every((name) => MEM0_FIELDS.includes(name))) return given;
  return invalid(`fields must be an array of these: ${MEM0_FIELDS.join(", ")}.`);
}

export interface SearchRequest extends Reading<SearchOptions> {
  query: string;
  threshold: number;
}

export function parseSearch(given: Fields): SearchRequest {
  // Every search matches keywords and ranks again, whatever the last two say.
  const known = [
    ...READING,
    "query",
    "top_k",
    "limit",
    "threshold",
    "reference_date",
    "rerank",
    "keyword_search",
  ] as const;
  const { query, top_k, limit, threshold = THRESHOLD, reference_date, ...rest } = fields(given, known);
  if (typeof query !== "string" || query.trim() === "") invalid("query must be a string that is not empty.");
  if (typeof threshold !== "number" || !(threshold >= 0 && threshold <= 1)) invalid("threshold must be from 0 to 1.");
  const reading = parseReading(rest);
  const options = {
    ...reading.options,
    limit: count("top_k", top_k, MAX_RESULTS) ?? count("limit", limit, MAX_RESULTS),
    now: time("reference_date", reference_date),
  };
  return { ...reading, options, query, threshold };
}

export interface Paging {
  page: number;
  size: number;
  /** Whether the caller asked for pages. */
  paged: boolean;
}

export function parsePaging({ page, page_size }: { page?: unknown; page_size?: unknown }): Paging {
  return {
    page: count("page", page, MAX_PAGE) ?? 1,
    size: count("page_size", page_size, MAX_RESULTS) ?? PAGE_SIZE,
    paged: (page ?? page_size) !== undefined,
  };
}

export type ListRequest = Reading<ListOptions> & Paging;

export function parseList(given: Fields): ListRequest {
  const { page, page_size, ...rest } = fields(given, [...READING, "page", "page_size"]);
  return { ...parseReading(rest), ...parsePaging({ page, page_size }) };
}

/** A reply with no pages cannot say that there is more, so it holds everything or is refused. */
export function checkWhole(total: number, what: string): void {
  if (total > MAX_RESULTS) {
    const message = `There are ${total} ${what}, and one reply holds ${MAX_RESULTS}. Ask with page and page_size.`;
    throw new MemoryError("limit_exceeded", message);
  }
}

export function parseUpdate(given: Fields): RecordChanges {
  if ((given.timestamp ?? undefined) !== undefined) {
    unsupported("changing a memory's timestamp", "Delete it, and add it again with the right one.");
  }
  const { text, metadata } = fields(given, ["text", "metadata"]);
  if (text === undefined && metadata === undefined) invalid("Give the new text or metadata.");
  if (text !== undefined && (typeof text !== "string" || text.trim() === "")) invalid("text must not be empty.");
  if (metadata !== undefined && !isObject(metadata)) invalid("metadata must be an object.");
  return { text, metadata };
}

/** What `deleteAll` erases. An empty part is refused, since dropping it would erase more than was meant. */
export function parseDeleteAll(given: Fields): Selection {
  const { filters, ...beside } = fields(given, [...ENTITIES, "metadata", "filters"]);
  const parts = [...(Object.keys(beside).length > 0 ? [beside] : []), ...(filters === undefined ? [] : [filters])];
  if (hasEmptyPart(given) || parts.length === 0) {
    invalid("Say what to delete, with user_id, agent_id or run_id, and leave no part of the filter empty.");
  }
  return select(parts);
}

/** Whether anything in it is undefined, `null`, or an object or array that holds nothing. */
export function hasEmptyPart(filter: unknown): boolean {
  const waiting = new Set([filter]);
  for (const part of waiting) {
    if (part instanceof Date || (typeof part !== "object" && part !== undefined)) continue;
    const values = Object.values(part ?? {});
    if (values.length === 0) return true;
    for (const value of values) waiting.add(value);
  }
  return false;
}
