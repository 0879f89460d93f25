// Reads a command line, and the values of its options.

import { parseArgs } from "node:util";

import { messageOf } from "../error.js";
import { type Option, UsageError } from "./command.js";

export function parse(args: string[], options: Record<string, Option>) {
  const given = read(args, options);
  const values: Record<string, unknown> = {};
  for (const [flag, { value, multiple, variable, variableMustBeFilled, mayBeEmpty }] of Object.entries(options)) {
    const all = given.values[flag];
    if (value && !multiple && all && all.length > 1) throw new UsageError(`Give --${flag} only once.`);
    if (!mayBeEmpty && all?.includes("")) throw new UsageError(`--${flag} is empty. Give it a value, or leave it out.`);
    if (!all && variableMustBeFilled && process.env[variable!] === "") {
      throw new UsageError(`${variable} is empty. Give it a value, or unset it.`);
    }
    values[flag] = (multiple ? all : all?.[0]) ?? ((variable && process.env[variable]) || undefined);
  }
  return { values, positionals: given.positionals };
}

function read(args: string[], options: Record<string, Option>) {
  const config = Object.fromEntries(
    Object.entries(options).map(([flag, { value, short }]) => [
      flag,
      { type: value ? ("string" as const) : ("boolean" as const), multiple: true as const, ...(short && { short }) },
    ]),
  );
  try {
    return parseArgs({ args, options: config, allowPositionals: true });
  } catch (error) {
    const hint = " Text that begins with a dash goes after `--`.";
    const message = messageOf(error).replace(/ To specify a positional[^]*/, hint);
    throw new UsageError(message.replaceAll("\n", " "));
  }
}

export function refuseWords([first]: string[]): void {
  if (first !== undefined) throw new UsageError(`This command takes only options, not ${JSON.stringify(first)}.`);
}

/** `what` completes "Give …". */
export function oneWord([first, ...others]: string[], what: string): string {
  if (!first || others.length > 0) throw new UsageError(`Give ${what}, and nothing else.`);
  return first;
}

export function wholeNumber(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d{1,15}$/.test(text)) throw new UsageError(`--${flag} takes a whole number, not ${JSON.stringify(text)}.`);
  return Number(text);
}

export function oneOf<const Choice extends string>(flag: string, text: string | undefined, choices: readonly Choice[]) {
  if (text === undefined || choices.includes(text as Choice)) return text as Choice | undefined;
  throw new UsageError(`--${flag} takes one of ${choices.join(", ")}, not ${JSON.stringify(text)}.`);
}

/** The engine reads it. This only lets the commonest mistakes be told by the option's name. */
export function time(flag: string, text: string | undefined): string | undefined {
  if (text === undefined || /^\d{4}-\d\d-\d\d/.test(text)) return text;
  throw new UsageError(`--${flag} takes a time such as 2026-03-04 or 2026-03-04T10:00Z, not ${JSON.stringify(text)}.`);
}

export function jsonObject(flag: string, text: string | undefined): Record<string, unknown> | undefined {
  if (text === undefined) return undefined;
  try {
    if (text.trimStart().startsWith("{")) return JSON.parse(text) as Record<string, unknown>;
  } catch {
    // Refused below.
  }
  throw new UsageError(`--${flag} takes a JSON object, such as '{"name": "value"}'.`);
}

/** The API's options are absent, never undefined. */
export function present<Fields extends object>(fields: Fields) {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries) as { [Name in keyof Fields]?: Exclude<Fields[Name], undefined> };
}
