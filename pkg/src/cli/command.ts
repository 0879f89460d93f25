// What a command is. Each has a file of its own, and a line in commands.ts.

export interface Option {
  /** What the help calls its value, such as DIR. An option without one is a switch. */
  value?: string;
  help: string;
  short?: string;
  /** It may be given more than once. */
  multiple?: true;
  /** The environment variable that stands in for it. */
  variable?: string;
  /** Its default is another user or another host, so an empty variable is refused, and not taken as unset. */
  variableMustBeFilled?: true;
  /** Other options refuse an empty value, which is most often a script's unset variable. */
  mayBeEmpty?: true;
}

export type Values<Options extends Record<string, Option>> = {
  [Name in keyof Options]?: Options[Name] extends { multiple: true }
    ? string[]
    : Options[Name] extends { value: string }
      ? string
      : boolean;
};

/** What a command says on stderr. --quiet silences both. */
export interface Reporter {
  /** What is going on, and with a `total` how far it is. */
  progress(this: void, what: string, done?: number, total?: number): void;
  note(this: void, text: string): void;
}

export interface Call<Options extends Record<string, Option>> extends Reporter {
  positionals: string[];
  values: Values<Options> & { json?: boolean };
}

export interface Outcome {
  /** Printed with --json. */
  json: unknown;
  /** Printed without. */
  text: string;
  /** Said on stderr below the text. */
  notes?: string[];
  /** The result is bad news, so the exit code is 1. Text says why on stderr, as an error does. */
  failed?: boolean | string;
  /** Runs once the result is printed. The result stands even if this fails. */
  afterwards?: () => Promise<void>;
}

export interface Command<Options extends Record<string, Option> = Record<string, Option>> {
  /** What follows the command's name. */
  usage: string;
  about: string;
  /** Each is what follows the command's name. */
  examples?: string[];
  /** Besides --json, --quiet and --help, which every command has. */
  options: Options;
  /** A command that has written stdout itself returns nothing. */
  run(call: Call<Options>): Promise<Outcome | undefined>;
}

/** The command line is wrong. */
export class UsageError extends Error {}

/** Gives `run` the types of the options. */
export function command<const Options extends Record<string, Option>>(definition: Command<Options>): Command {
  return definition as Command;
}
