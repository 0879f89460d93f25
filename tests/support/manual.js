// Reading the manual: its pages, and their code blocks.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./setup.js";

const FENCE = /^[ >]*(```|~~~)(.*)\n([^]*?)^[ >]*\1$/gm;

export const read = (page) => readFileSync(join(root, page), "utf8");

/** Paths from the repository's root. */
export const pages = [
  "README.md",
  "ARCHITECTURE.md",
  ...readdirSync(join(root, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
  ...["crate/engine", "examples", "fuzz", "worker", "bench/recall/datasets/chinese"].map(
    (folder) => `${folder}/README.md`,
  ),
];

/** A page without its code blocks. */
export const prose = (page) => read(page).replace(FENCE, "");

/** The word after the language, if there is one, is a `host` or the name of a `file`. */
export const blocks = pages.flatMap((page) => {
  const text = read(page);
  return [...text.matchAll(FENCE)].map(({ 2: info, 3: code, index }) => {
    const [language, word] = info.trim().split(/\s+/);
    const [host, file] = word?.includes(".") ? [undefined, word] : [word];
    return { page, line: text.slice(0, index).split("\n").length, language, host, file, code };
  });
});
