// The text of the API report, from the built package.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Option } from "../../pkg/src/cli/command.ts";
import { root } from "../shell.ts";
import { type Declaration, readSurface } from "./declarations.ts";

export const REPORT = "pkg/api-report.md";

const block = (language: string, lines: string[]) => [`\`\`\`${language}`, ...lines, "```"].join("\n");
const code = (declarations: Declaration[]) => block("ts", [declarations.map(({ text }) => text).join("\n\n")]);

export async function apiReport(): Promise<string> {
  const { entries, declarations } = readSurface(root, entryPoints());
  const sections = [
    "# The public API",
    "`npm run generate` writes this file from the built package, and a test fails when it is stale. A change here\n" +
      "is one that apps can see. The Worker's routes are in [openapi.json](src/generated/openapi.json).",
    "## Entry points",
    ...[...entries].flatMap(([entry, names]) => {
      const [first] = [...entries].find(([, others]) => others.join() === names.join())!;
      return [`### ${entry}`, first === entry ? block("text", names) : `The same names as \`${first}\`.`];
    }),
    "## Exported declarations",
    code(declarations.filter(({ exported }) => exported)),
    "## Their parts",
    "These are not exported. Their shapes belong to the API, and their names do not.",
    code(declarations.filter(({ exported }) => !exported)),
    "## The command",
    ...(await commandLine()),
  ];
  return `${sections.join("\n\n")}\n`;
}

/** The declaration file of each name that an app can import. */
function entryPoints(): Map<string, string> {
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const entries = Object.entries<{ types?: string }>(manifest.exports).filter(([path]) => path !== "./package.json");
  return new Map(
    entries.map(([path, { types }]) => {
      if (!types) throw new Error(`The export ${path} of package.json has no "types".`);
      return [manifest.name + path.slice(1), types];
    }),
  );
}

async function commandLine(): Promise<string[]> {
  const built = pathToFileURL(join(root, "pkg/dist/cli/commands.js")).href;
  const { COMMANDS, COMMON, EXIT } = (await import(built)) as typeof import("../../pkg/src/cli/commands.ts");
  const exitCodes = Object.entries(EXIT).map(([meaning, status]) => `  ${status} ${meaning}`);
  const blocks = [block("text", ["Every command", ...flags(COMMON), "Exit codes", ...exitCodes])];
  for (const [name, { load }] of Object.entries(COMMANDS)) {
    const { usage, options } = (await load()).default;
    blocks.push(block("text", [`purrsist ${name} ${usage}`, ...flags(options)]));
  }
  return blocks;
}

function flags(options: Record<string, Option>): string[] {
  return Object.entries(options).map(([flag, { short, value, multiple, variable }]) =>
    [`  --${flag}`, value, short && `(-${short})`, multiple && "(repeatable)", variable && `($${variable})`]
      .filter(Boolean)
      .join(" "),
  );
}
