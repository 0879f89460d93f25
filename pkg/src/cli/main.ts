#!/usr/bin/env node
// The `purrsist` command. Results go to stdout, and all else to stderr. It ends with 0, with 1 after a failure, and
// with 2 when the command line is wrong.

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";

import { MemoryError, messageOf } from "../error.js";
import { type Command, type Option, UsageError } from "./command.js";
import { Progress } from "./progress.js";

const COMMANDS: Record<string, { summary: string; load(): Promise<{ default: Command }> }> = {
  model: { summary: "Write an embedding model as files for an app to host", load: () => import("./model.js") },
};

const COMMON: Record<string, Option> = {
  json: { help: "Print the result, or the error, as JSON" },
  help: { help: "Show this help" },
};

function table(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, text]) => `  ${name.padEnd(width)}  ${text}`).join("\n");
}

function overview(): string {
  const commands = table(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]));
  return `Usage: purrsist <command> [options]\n\n${commands}\n\n\`purrsist <command> --help\` says more.`;
}

function help(name: string, { usage, about, options }: Command): string {
  const rows = Object.entries({ ...options, ...COMMON });
  const flags = table(rows.map(([flag, option]) => [`--${flag} ${option.value ?? ""}`, option.help]));
  return `Usage: purrsist ${name} ${usage}\n\n${about}\n\n${flags}`;
}

function parse(args: string[], command: Command) {
  const options = Object.fromEntries(
    Object.entries({ ...command.options, ...COMMON }).map(([flag, { value }]) => [
      flag,
      { type: value ? ("string" as const) : ("boolean" as const), ...(flag === "help" && { short: "h" }) },
    ]),
  );
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new UsageError(messageOf(error).replace(/ To specify a positional[^]*/, ""));
  }
}

async function run([name, ...args]: string[], progress: Progress): Promise<string> {
  if (name === "--help" || name === "-h" || name === "help") return overview();
  if (name === "--version") {
    return JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8")).version;
  }
  if (name === undefined) throw new UsageError("Name a command.");
  if (!Object.hasOwn(COMMANDS, name)) throw new UsageError(`There is no command ${JSON.stringify(name)}.`);
  const { default: command } = await COMMANDS[name]!.load();
  const { values, positionals } = parse(args, command);
  if (values.help) return help(name, command);
  const { json, text } = await command.run({ positionals, values: values as never, progress: progress.report });
  return values.json ? JSON.stringify(json) : text;
}

const args = process.argv.slice(2);
const progress = new Progress();
try {
  console.log(await run(args, progress).finally(() => progress.end()));
} catch (error) {
  const code =
    error instanceof UsageError ? "invalid_argument" : error instanceof MemoryError ? error.code : "internal";
  const message = messageOf(error);
  if (args.includes("--json")) console.log(JSON.stringify({ error: { code, message } }));
  console.error(`purrsist: ${message}`);
  if (error instanceof UsageError) {
    console.error(Object.hasOwn(COMMANDS, args[0] ?? "") ? `See \`purrsist ${args[0]} --help\`.` : `\n${overview()}`);
  }
  process.exitCode = code === "invalid_argument" ? 2 : 1;
}
