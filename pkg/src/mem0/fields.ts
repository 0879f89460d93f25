// Checks on the fields of a Mem0 call. Each field is honoured, needs nothing done, or is refused by name.

import { invalid } from "../checks.js";
import { MemoryError } from "../error.js";

export type Fields = Record<string, unknown>;

const ON_THE_LLM = "Extraction is guided by the LLM's settings, for all calls alike.";
const NO_EXPIRY = "Messages do not expire. Keep the date in metadata, and filter by it.";

/** What Mem0 has and purrsist lacks, each with what to do instead. */
const UNSUPPORTED = new Map([
  ["app_id", "Keep the app's name in metadata, and filter by it."],
  ["custom_instructions", ON_THE_LLM],
  ["agent_custom_instructions", ON_THE_LLM],
  ["custom_categories", ON_THE_LLM],
  ["includes", ON_THE_LLM],
  ["excludes", ON_THE_LLM],
  ["structured_data_schema", "Facts are sentences. Keep structured data in metadata."],
  ["expiration_date", NO_EXPIRY],
  ["immutable", "No model can change a message. To make a fact immutable, use purrsist's own update."],
  ["enable_graph", "Search uses the entity graph unasked. To read it, use purrsist's own graph."],
  ["filter_memories", "Use threshold."],
  ["only_metadata_based_search", "List the memories with a filter instead."],
  ["delete_linked", "Delete each memory by its id."],
  ["updated_at", "Filter by created_at."],
  ["keywords", "Put the words in the query of a search."],
]);

export function unsupported(what: string, cure: string): never {
  throw new MemoryError("unsupported", `purrsist does not support ${what}. ${cure}`);
}

export function refuseField(name: string, known: readonly string[], hint = ""): never {
  const cure = UNSUPPORTED.get(name);
  if (cure) unsupported(name, cure);
  const others = known.length > 0 ? `Use ${known.join(", ")}.` : "This call takes no options.";
  return invalid(`${JSON.stringify(name.slice(0, 100))} is not known here. ${others}${hint}`);
}

/** The known fields that have a value. Turning off what purrsist lacks asks for nothing, so it passes. */
export function fields<Name extends string>(given: Fields, known: readonly Name[]): Partial<Record<Name, unknown>> {
  const kept: Partial<Record<Name, unknown>> = {};
  for (const [name, value] of Object.entries(given)) {
    if (value === null || value === undefined) continue;
    if (known.includes(name as Name)) kept[name as Name] = value;
    // An app_id is no switch: "false" is a name, and without it a call would match more.
    else if (name === "app_id" || !(UNSUPPORTED.has(name) && isOff(value))) refuseField(name, known);
  }
  return kept;
}

/** A query string spells a boolean as text. */
const isOff = (value: unknown) => value === false || value === "false";

export function flag(name: string, value: unknown): boolean | undefined {
  if (value === undefined) return undefined;
  if (isOff(value)) return false;
  return value === true || value === "true" ? true : invalid(`${name} must be true or false.`);
}

/** A whole number from 1 to `most`, or its digits. */
export function count(name: string, value: unknown, most: number): number | undefined {
  if (value === undefined) return undefined;
  const number = typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value;
  if (typeof number === "number" && Number.isInteger(number) && number >= 1 && number <= most) return number;
  return invalid(`${name} must be a whole number from 1 to ${most}.`);
}

/** Past this many seconds lies the year 5138, so a greater number was meant as milliseconds. */
const MAX_SECONDS = 1e11;

/** Mem0's numbers are epoch seconds, where purrsist's are milliseconds. */
export function time(name: string, value: unknown): string | number | undefined {
  if (value === undefined || typeof value === "string") return value;
  if (typeof value === "number" && Math.abs(value) < MAX_SECONDS) return Math.round(value * 1000);
  return invalid(`${name} must be ISO 8601 text or epoch seconds, not milliseconds.`);
}
