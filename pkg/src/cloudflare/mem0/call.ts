// Reads what Mem0's clients send, in a body, a query or a path, into plain fields.

import type { Context } from "../../libraries/hono.js";
import { invalid } from "../../checks.js";
import { type Fields, unsupported } from "../../mem0/fields.js";
import { type Gateway, readJson, readQuery } from "../http/gateway.js";

/** The clients learn this from `ping`, and some send it back with every call. */
export const PROJECT = "purrsist";

export interface Call {
  given: Fields;
  /** Whether the caller wants a list as `{ results }`. */
  wrapped: boolean;
  source: unknown;
}

/** The query and the body together, without the fields that are about the protocol. */
export async function readCall(c: Context<Gateway>): Promise<Call> {
  const query = [...readQuery(c)].map(([name, values]) => [name, fromQuery(name, values)] as const);
  const body = await readJson(c);
  const twice = query.find(([name]) => Object.hasOwn(body, name));
  if (twice) invalid(`${twice[0]} is in both the query and the body. Give it once.`);
  const sent: Fields = { ...Object.fromEntries(query), ...body };
  const { org_id, project_id, org_name, project_name, output_format, ...given } = sent;
  if ([org_id, project_id, org_name, project_name].some((name) => (name ?? PROJECT) !== PROJECT)) {
    unsupported("organizations and projects", "One Worker is one project, so make the client without them.");
  }
  if (![undefined, null, "v1.0", "v1.1"].includes(output_format as string)) {
    invalid('output_format must be "v1.0" or "v1.1".');
  }
  // The path already says the version, and `source` only names the calling tool.
  for (const name of ["version", "api_version", "source"]) delete given[name];
  return { given, wrapped: output_format === "v1.1", source: sent.source };
}

/** For a call that erases all that it matches. Its `source` may be meant to narrow it, and no memory records one. */
export async function readErasure(c: Context<Gateway>): Promise<Fields> {
  const { given, source } = await readCall(c);
  if (source !== undefined && source !== null) {
    unsupported(
      "deleting by source",
      "Leave it out to delete from every source, or keep it in metadata and filter by it.",
    );
  }
  return given;
}

function fromQuery(name: string, [value = "", ...others]: string[]): unknown {
  if (others.length > 0) invalid(`The query has ${name} more than once. Give it once.`);
  if (name === "categories" || name === "fields") return value.split(",");
  return name === "filters" || name === "metadata" ? parseObject(name, value) : value;
}

/** Python's client puts a dict in a query as its `repr`, which is JSON but for the quotes when it holds strings. */
function parseObject(name: string, text: string): unknown {
  const requoted = text.replace(/"(?:[^"\\]|\\.)*"?|'([^'\\]*)'/g, (whole, inner?: string) =>
    inner === undefined ? whole : JSON.stringify(inner),
  );
  try {
    return JSON.parse(requoted);
  } catch {
    return invalid(`${name} cannot be read from the query. Pass it as JSON text.`);
  }
}

/** A segment of the path, counted from its end. Hono's own decoder lets a broken escape through. */
export function segment(c: Context<Gateway>, fromEnd: number): string {
  try {
    return decodeURIComponent(new URL(c.req.url).pathname.split("/").at(-1 - fromEnd) ?? "");
  } catch {
    return invalid('The path is not percent-encoded UTF-8. Write "%" as "%25".');
  }
}

/** The links that Mem0 puts around one page of `count` things. */
export function links(c: Context<Gateway>, { page, size }: { page: number; size: number }, count: number) {
  const link = (to: number) => {
    const url = new URL(c.req.url);
    url.searchParams.set("page", String(to));
    url.searchParams.set("page_size", String(size));
    return url.href;
  };
  return { next: page * size < count ? link(page + 1) : null, previous: page > 1 ? link(page - 1) : null };
}
