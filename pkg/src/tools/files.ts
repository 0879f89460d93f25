// Anthropic's memory tool. A file is an unpinned block that is named by its path, so every change can be reverted.
//
// No path reaches a file system. A folder is only the start that some names share.

import { invalid } from "../checks.js";
import { MemoryError } from "../error.js";
import type { Block, BlockEdit } from "../generated/types.js";
import type { ToolTarget } from "./tool.js";

const ROOT = "/memories";
/** The most characters that one view shows, unless one line is longer. */
const MOST_SHOWN = 16_000;

type Input = Record<string, unknown>;
export type FileCommand = "view" | "create" | "str_replace" | "insert" | "delete" | "rename";

/** One function for each command, as `betaMemoryTool` of Anthropic's SDK takes them. */
export type MemoryFiles = Record<FileCommand, (input: object) => Promise<string>>;

function text(input: Input, name: string): string {
  const value = input[name];
  return typeof value === "string" ? value : invalid(`${name} must be text.`);
}

function pathOf(input: Input, name = "path"): string {
  const path = text(input, name).replace(/\/$/, "");
  const isOdd = (part: string) => /^\.{0,2}$|[\\\p{Cc}]|%(2e|2f|5c)/iu.test(part);
  if (!`${path}/`.startsWith(`${ROOT}/`) || path.split("/").slice(1).some(isOdd)) {
    invalid(`${name} must be a plain path under ${ROOT}, such as ${ROOT}/notes.md, with no "." or ".." in it.`);
  }
  return path;
}

const within = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`);

function missing(path: string): never {
  throw new MemoryError("not_found", `There is no file ${path}. View ${ROOT} to see what there is.`);
}

function numbered(file: Block, range: unknown): string {
  const lines = file.text.replace(/\n$/, "").split("\n");
  const given = range ?? [1, -1];
  if (!Array.isArray(given) || given.length !== 2 || !given.every(Number.isInteger)) {
    invalid("view_range must be two line numbers.");
  }
  const [first, last] = [given[0], given[1] === -1 ? lines.length : Math.min(given[1], lines.length)];
  if (first < 1 || first > last) invalid(`view_range must lie from 1 to ${lines.length}, with -1 for the end.`);
  let shown = `${file.name}, with line numbers:`;
  for (let n = first; n <= last; n++) {
    const line = `\n${String(n).padStart(6)}\t${lines[n - 1]}`;
    if (n > first && shown.length + line.length > MOST_SHOWN)
      return `${shown}\n[Use view_range for lines ${n} to ${last}.]`;
    shown += line;
  }
  return shown;
}

export function fileCommands({ memory, scope }: ToolTarget): MemoryFiles {
  const files = async (name?: string) =>
    (await memory.blocks({ scope, name, pinned: false })).filter(
      (file) => file.scope === scope && within(file.name, ROOT),
    );
  const file = async (path: string) => (await files(path))[0] ?? missing(path);
  const write = (path: string, edit: BlockEdit) => memory.editBlock(path, edit, { scope, by: "model" });

  /** A file, or all in a folder. It refuses before any is changed, so that a folder never goes by half. */
  function movable(all: Block[], path: string): Block[] {
    if (path === ROOT) invalid(`${ROOT} itself stays. Name a file or a folder in it.`);
    const found = all.filter(({ name }) => within(name, path));
    const locked = found.find(({ readOnly }) => readOnly);
    if (locked) throw new MemoryError("forbidden", `${locked.name} is read-only.`);
    return found.length > 0 ? found : missing(path);
  }

  function checkFree(all: Block[], path: string): void {
    const taken = path === ROOT ? ROOT : all.find(({ name }) => within(name, path) || within(path, name))?.name;
    if (taken) invalid(`${path} cannot be made, because ${taken} exists. Choose another path.`);
  }

  const commands: Record<FileCommand, (input: Input) => Promise<string>> = {
    async view(input) {
      const path = pathOf(input);
      const [found] = await files(path);
      if (found) return numbered(found, input.view_range);
      const listed = (await files()).filter(({ name }) => within(name, path));
      if (listed.length === 0) return path === ROOT ? `${ROOT} is empty.` : missing(path);
      const list = listed.map(({ size, name }) => `\n${size}\t${name}`).join("");
      const cut = `${list.slice(0, list.lastIndexOf("\n", MOST_SHOWN))}\n[${listed.length} files in all.]`;
      return `The files in ${path}, with their sizes in characters:${list.length > MOST_SHOWN ? cut : list}`;
    },
    async create(input) {
      const path = pathOf(input);
      checkFree(
        (await files()).filter(({ name }) => name !== path),
        path,
      );
      await write(path, { text: text(input, "file_text"), pinned: false });
      return `Wrote ${path}.`;
    },
    async str_replace(input) {
      const { name } = await file(pathOf(input));
      await write(name, { replace: text(input, "old_str"), with: input.new_str == null ? "" : text(input, "new_str") });
      return `Edited ${name}.`;
    },
    async insert(input) {
      const { name, lines } = await file(pathOf(input));
      const after = input.insert_line;
      if (typeof after !== "number" || !Number.isInteger(after) || after < 0 || after > lines.length) {
        invalid(`insert_line must be a whole number from 0 to ${lines.length}.`);
      }
      await write(name, { insert: text(input, "insert_text"), after });
      return `Edited ${name}.`;
    },
    async delete(input) {
      const path = pathOf(input);
      for (const { name } of movable(await files(), path)) await write(name, { drop: true });
      return `Deleted ${path}.`;
    },
    async rename(input) {
      const [from, to, all] = [pathOf(input, "old_path"), pathOf(input, "new_path"), await files()];
      const moved = movable(all, from);
      checkFree(all, to);
      if (within(to, from)) invalid("A folder cannot move into itself.");
      // Every copy is made before any original goes, so a failure on the way loses nothing.
      for (const old of moved) await write(to + old.name.slice(from.length), { text: old.text, pinned: false });
      for (const old of moved) await write(old.name, { drop: true });
      return `Renamed ${from} to ${to}.`;
    },
  };

  // A command reads and then writes, and Anthropic's runner starts all of a reply's calls at once.
  let last: Promise<unknown> = Promise.resolve();
  const inTurn = (command: (input: Input) => Promise<string>) => (input: object) => {
    const result = last.then(() => command({ ...input }));
    last = result.catch(() => {});
    return result;
  };
  return Object.fromEntries(Object.entries(commands).map(([name, run]) => [name, inTurn(run)])) as MemoryFiles;
}

export function runFileCommand(commands: MemoryFiles, input: unknown): Promise<string> {
  const name = (input as Input | null | undefined)?.command;
  if (typeof name !== "string" || !Object.hasOwn(commands, name)) {
    invalid(`command must be one of ${Object.keys(commands).join(", ")}.`);
  }
  return commands[name as FileCommand](input as object);
}
