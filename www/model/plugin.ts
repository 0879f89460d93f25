// The part of the build that adds the multilingual model, for Chinese and the languages in Latin letters.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";
import { filesUnder } from "../../scripts/outputs.ts";
import { cache, root, run } from "../../scripts/shell.ts";
import { FOLDERS, MANIFEST } from "./folders.ts";

const COMMAND = ["model", "multilingual", "--scripts", "han,latin"];
const CONVERTER = ["pkg/src/model/convert", "pkg/src/model/multilingual.ts"];

/** The published model is a large download, so its copy is made again only when the way to make it changes. */
async function convertedFolder(): Promise<string> {
  const recipe = createHash("sha256").update(COMMAND.join());
  for (const file of CONVERTER.flatMap((path) => filesUnder(join(root, path)))) recipe.update(readFileSync(file));
  const folder = join(cache, "reader-models", recipe.digest("hex").slice(0, 12));
  // The command writes the manifest last.
  if (!existsSync(join(folder, MANIFEST))) {
    await run(process.execPath, [join(root, "pkg/dist/cli/main.js"), ...COMMAND, "--out", folder]);
  }
  return folder;
}

export function multilingual(): Plugin {
  return {
    name: "multilingual",
    apply: (_, { command, mode }) => command === "build" && mode === "multilingual",
    async writeBundle({ dir = "" }) {
      cpSync(await convertedFolder(), join(dir, FOLDERS.multilingual), { recursive: true });
    },
  };
}
