// The output of slow build steps, kept in the cache by a hash of all that decides it. A fresh clone has new file
// times, so cargo would link and optimise the same sources again, for minutes.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { cache } from "./shell.ts";

const KEPT = 4;

const folderOf = (step: string) => join(cache, "outputs", step);

/** Copies the kept output into `folder`, if there is one. */
export function restore(step: string, key: string, folder: string): boolean {
  const kept = join(folderOf(step), key);
  if (!existsSync(kept)) return false;
  cpSync(kept, folder, { recursive: true });
  return true;
}

/** Keeps a copy of `folder`, which appears whole or not at all, and drops the oldest ones. */
export function keep(step: string, key: string, folder: string): void {
  const parent = folderOf(step);
  mkdirSync(parent, { recursive: true });
  const draft = mkdtempSync(join(parent, "draft-"));
  cpSync(folder, draft, { recursive: true });
  if (existsSync(join(parent, key))) rmSync(draft, { recursive: true });
  else renameSync(draft, join(parent, key));

  const all = readdirSync(parent).map((name) => join(parent, name));
  const newestFirst = all.toSorted((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  for (const old of newestFirst.slice(KEPT)) rmSync(old, { recursive: true, force: true });
}
