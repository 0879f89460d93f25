// The API's errors name its fields. The command's name the options that became those fields.

import { MemoryError } from "../error.js";
import { FILTER } from "./filters.js";

const RENAMED: Record<string, string> = { since: "filter.at.gte", before: "filter.at.lt", "llm-options": "llm" };

/** The ways in which an error spells the field of this option. */
function pathsOf(flag: string): string[] {
  const field = flag.replace(/^llm-/, "llm.").replaceAll(/-(.)/g, (_, letter: string) => letter.toUpperCase());
  const path = RENAMED[flag] ?? field;
  return [path, `options.${path}`, `messages[0]: ${path}`, ...(flag in FILTER ? [`filter.${path}`] : [])];
}

/** `values` are the options that were given. A path within one follows it, as in `--metadata (stars.gte)`. */
export function namingFlags(error: unknown, values: Record<string, unknown>): unknown {
  if (!(error instanceof MemoryError && ["invalid_argument", "limit_exceeded"].includes(error.code))) return error;
  // An import that lacks --from-user asks for it by name.
  const given = Object.keys(values).filter((flag) => values[flag] !== undefined || flag === "from-user");
  const paths = given.flatMap((flag) => pathsOf(flag).map((path) => ({ flag, path })));
  paths.sort((a, b) => b.path.length - a.path.length);
  const message = error.message.replaceAll(/^(?:messages\[0\]: )?[^\s:]+|\boptions\.\w+/g, (named) => {
    const found = paths.find(({ path }) => named === path || named.startsWith(`${path}.`));
    if (!found) return named;
    const within = named.slice(found.path.length + 1);
    return within ? `--${found.flag} (${within})` : `--${found.flag}`;
  });
  return new MemoryError(error.code, message, { cause: error });
}
