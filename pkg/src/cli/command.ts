// What a command is. Each has a file of its own, and a line in main.ts.

export interface Option {
  /** What the help calls its value, such as DIR. An option without one is a switch. */
  value?: string;
  help: string;
}

export interface Call<Options extends Record<string, Option>> {
  positionals: string[];
  values: { [Name in keyof Options]?: Options[Name] extends { value: string } ? string : boolean };
  /** Says on stderr what is going on. With a `total`, a terminal shows it on one line that changes. */
  progress(what: string, done?: number, total?: number): void;
}

export interface Outcome {
  /** Printed with --json. */
  json: unknown;
  /** Printed without. */
  text: string;
}

export interface Command<Options extends Record<string, Option> = Record<string, Option>> {
  /** What follows the command's name. */
  usage: string;
  about: string;
  /** Besides --json and --help, which every command has. */
  options: Options;
  run(call: Call<Options>): Promise<Outcome>;
}

/** The command line is wrong. It ends the program with code 2, and any other failure with 1. */
export class UsageError extends Error {}

/** Gives `run` the types of the options. */
export function command<const Options extends Record<string, Option>>(definition: Command<Options>): Command {
  return definition as Command;
}
