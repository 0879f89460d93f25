// The part of the build that adds the multilingual model, for Chinese and the languages in Latin letters.
import { join } from "node:path";
import type { Plugin } from "vite";
import { root, run } from "../../scripts/shell.ts";
import { FOLDERS } from "./folders.ts";

export function multilingual(): Plugin {
  return {
    name: "multilingual",
    apply: (_, { command, mode }) => command === "build" && mode === "multilingual",
    async writeBundle({ dir = "" }) {
      const options = ["--out", join(dir, FOLDERS.multilingual), "--scripts", "han,latin"];
      await run(process.execPath, [join(root, "pkg/dist/cli/main.js"), "model", "multilingual", ...options]);
    },
  };
}
