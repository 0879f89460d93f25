#!/usr/bin/env node
// The `purrsist` command. Results go to stdout, and all else to stderr.

import { readFileSync } from "node:fs";

import { MemoryError, messageOf } from "../error.js";
import { type Outcome, UsageError } from "./command.js";
import { COMMANDS, COMMON, EXIT } from "./commands.js";
import { namingFlags } from "./flags.js";
import { help, overview } from "./help.js";
import { interruptedWith } from "./interrupt.js";
import { parse } from "./parse.js";
import { Progress } from "./progress.js";
import { harmless, print } from "./terminal.js";

const args = process.argv.slice(2);
const wantsJson = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined).includes("--json");
const stderr = new Progress();

const plain = (text: string): Outcome => ({ json: { help: text }, text });

async function run([name, ...rest]: string[]): Promise<Outcome | undefined> {
  if (name === "help" && rest[0] && !rest[0].startsWith("-")) return run([rest[0], "--help"]);
  if (name === "--help" || name === "-h" || name === "help") return plain(overview(COMMANDS));
  if (name === "--version") {
    const { version } = JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8"));
    return { json: { version }, text: version };
  }
  if (name === undefined) throw new UsageError("Name a command.");
  if (name.startsWith("-")) throw new UsageError("Name a command first, and then its options.");
  if (!Object.hasOwn(COMMANDS, name)) throw new UsageError(`There is no command ${JSON.stringify(name)}.`);
  const { default: command } = await COMMANDS[name]!.load();
  const options = { ...command.options, ...COMMON };
  const { values, positionals } = parse(rest, options);
  if (values.help) return plain(help(name, { ...command, options }));
  stderr.isQuiet = Boolean(values.quiet);
  const call = { positionals, values: values as never, progress: stderr.progress, note: stderr.note };
  return command.run(call).catch((error: unknown) => Promise.reject(namingFlags(error, values)));
}

async function conclude({ json, text, notes = [], failed, afterwards }: Outcome): Promise<number> {
  stderr.end();
  const result = wantsJson ? JSON.stringify(json) : text;
  const isRead = !result || (await print(`${harmless(result)}\n`));
  if (isRead && !wantsJson) notes.forEach(stderr.note);
  try {
    await afterwards?.();
  } catch (error) {
    stderr.say(`purrsist: ${messageOf(error)}`);
    stderr.say("The messages are stored, and keywords find them. The next add or import goes on with the rest.");
    return interruptedWith() ?? EXIT.storedOnly;
  }
  if (typeof failed === "string") stderr.say(`purrsist: ${failed}`);
  return failed ? EXIT.failed : EXIT.done;
}

async function fail(error: unknown): Promise<number> {
  const isUsage = error instanceof UsageError;
  const code = isUsage ? "invalid_argument" : error instanceof MemoryError ? error.code : "internal";
  const message = messageOf(error);
  stderr.say(`purrsist: ${message}`);
  if (isUsage) {
    const [name = ""] = args;
    stderr.say(Object.hasOwn(COMMANDS, name) ? `See \`purrsist ${name} --help\`.` : `\n${overview(COMMANDS)}`);
  }
  if (wantsJson) await print(`${harmless(JSON.stringify({ error: { code, message } }))}\n`).catch(() => {});
  return interruptedWith() ?? (code === "invalid_argument" ? EXIT.wrongInput : EXIT.failed);
}

// `print` hears of stdout's failures, and there is nowhere to tell of stderr's.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

const exitCode = await run(args)
  .then((outcome) => (outcome ? conclude(outcome) : (interruptedWith() ?? EXIT.done)))
  .catch(fail);
stderr.end();
// An open stdin, or a download that was given up, would keep the process alive.
process.stderr.write("", () => process.exit(exitCode));
