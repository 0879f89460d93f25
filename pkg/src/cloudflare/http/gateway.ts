// What the handler gives every route: the caller, the right to act for a user, and the body.

import type { Context, Hono } from "../../libraries/hono.js";
import { invalid } from "../../checks.js";
import { MemoryError } from "../../error.js";
import { parseUser } from "../../user.js";
import type { Env } from "../env.js";
import { spend } from "../client.js";
import { type HttpError, tooMany } from "./failure.js";
import type { HttpEnv, HttpSettings } from "./settings.js";

export type Caller = { admin: true } | { user: string };

export interface Gateway {
  Bindings: Env & HttpEnv;
  Variables: { caller: Caller; settings: HttpSettings };
}

/** One protocol that the handler speaks. Its routes run only for a known caller, and throw when they fail. */
export interface Face {
  routes: Hono<Gateway>;
  /** The paths on which a failure takes this face's shape, also one that comes before any route. */
  paths: RegExp;
  errorBody(failure: HttpError): object;
}

const MAX_BATCH = 1000;

/** The user that a request is for, once the caller may act for them and their rate allows it. */
export async function actFor(c: Context<Gateway>, named?: unknown): Promise<string> {
  const { caller, settings } = c.var;
  if ("user" in caller && named !== undefined && named !== caller.user) {
    throw new MemoryError("forbidden", "This token is for another user. Name its own user, or none.");
  }
  if ("admin" in caller && named === undefined) invalid("The secret acts for any user, so name one: ?user=alice.");
  const user = "user" in caller ? caller.user : parseUser(named);
  const limit = settings.requestsPerMinute;
  const { allowed, retryAfterMs } = await spend(c.env, user, "requests", 1, { limit, windowMs: 60_000 });
  if (!allowed)
    throw tooMany("rate_limited", `This user is over the limit of ${limit} requests a minute.`, retryAfterMs);
  return user;
}

export function requireAdmin(c: Context<Gateway>): void {
  if (!("admin" in c.var.caller)) {
    throw new MemoryError("forbidden", "A user's token cannot do this. Call from a back end, with the secret.");
  }
}

export function checkBatch(name: string, batch: unknown): void {
  if (Array.isArray(batch) && batch.length > MAX_BATCH) {
    throw new MemoryError("limit_exceeded", `${name} has over ${MAX_BATCH} items. Send them in several requests.`);
  }
}

/** The body as a JSON object, whatever its Content-Type says: curl's default is wrong. No body is `{}`. */
export async function readJson(c: Context<Gateway>): Promise<Record<string, unknown>> {
  return parseJson((await readText(c)) || "{}");
}

export async function readText(c: Context<Gateway>): Promise<string> {
  const bytes = await c.req.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return invalid("The body is not UTF-8. Send a JSON object in UTF-8.");
  }
}

export function parseJson(text: string): Record<string, unknown> {
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    invalid("The body is not JSON. Send a JSON object.");
  }
  if (typeof body !== "object" || body === null || Array.isArray(body)) invalid("The body must be a JSON object.");
  return body as Record<string, unknown>;
}

/**
 * The query's values by name. A lenient decoder turns a broken escape into U+FFFD or leaves it as it is, and
 * either would give two spellings of one user or id.
 */
export function readQuery(c: Context<Gateway>): Map<string, string[]> {
  const { search, searchParams } = new URL(c.req.url);
  try {
    decodeURIComponent(search);
  } catch {
    invalid('The query is not percent-encoded UTF-8. Write "%" as "%25".');
  }
  const query = new Map<string, string[]>();
  for (const name of new Set(searchParams.keys())) query.set(name, searchParams.getAll(name));
  return query;
}

/** Refuses any other field. To ignore one that was meant to narrow a call would erase too much. */
export function checkQuery(c: Context<Gateway>, known: string[] = []): Map<string, string[]> {
  const query = readQuery(c);
  const unknown = [...query.keys()].find((name) => !known.includes(name));
  if (unknown === undefined) return query;
  const takes = known.length > 0 ? `only ${known.join(" and ")}` : "nothing";
  return invalid(
    `The query has no field ${JSON.stringify(unknown.slice(0, 100))}. It takes ${takes}: arguments go in the body.`,
  );
}

/** The `user` of the query, if it names one. `beside` are the only other fields that the query may have. */
export function namedUser(c: Context<Gateway>, ...beside: string[]): string | undefined {
  const [user, ...others] = checkQuery(c, ["user", ...beside]).get("user") ?? [];
  return others.length > 0 ? invalid("The query names more than one user. Name one.") : user;
}
