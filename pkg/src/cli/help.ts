// The text of --help.

import type { Command, Option } from "./command.js";
import { table } from "./terminal.js";

export function overview(commands: Record<string, { summary: string }>): string {
  const rows = Object.entries(commands).map(([name, { summary }]): [string, string] => [name, summary]);
  return [
    "Usage: purrsist <command> [options]",
    "Long-term memory for AI chat, kept on this computer.",
    table(rows, "  "),
    "`purrsist <command> --help` says more.",
  ].join("\n\n");
}

export function help(name: string, { usage, about, examples, options }: Command): string {
  const all = Object.entries(options);
  const variables = all.flatMap(([flag, { variable }]): [string, string][] =>
    variable ? [[variable, `--${flag}`]] : [],
  );
  const sections = [
    `Usage: purrsist ${name} ${usage}`,
    about,
    examples?.map((example) => `  purrsist ${name} ${example}`).join("\n"),
    `Options:\n${table(all.map(row), "  ")}`,
    variables.length > 0 && `Environment:\n${table(variables, "  ")}`,
  ];
  return sections.filter(Boolean).join("\n\n");
}

function row([flag, { short, value = "", help: text }]: [string, Option]): [string, string] {
  return [`${short ? `-${short},` : "   "} --${flag} ${value}`, text];
}
