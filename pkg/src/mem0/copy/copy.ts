// `copyFromMem0`: sorts Mem0's memories by user, and gives each user's to `import`.

import { fields, invalid, isObject, isText } from "../../checks.js";
import type { ImportReport } from "../../import/types.js";
import type { Memory } from "../../memory.js";
import type { Fields } from "../fields.js";
import { Library } from "../library/library.js";
import { UPDATED_AT } from "../library/options.js";
import { type Mem0Source, readAll } from "./source.js";

/** The `Memory` of `purrsist/mem0`, or a function that opens one user's memory, which is closed afterwards. */
export type CopyTarget = Library | ((user: string) => Memory | Promise<Memory>);

export interface CopyOptions {
  /** Copies only these users' memories. */
  users?: readonly string[];
  /** The user who gets the memories that Mem0 holds for an agent, an app or a run alone. */
  unowned?: string;
}

export interface CopyReport {
  imported: number;
  skipped: number;
  /** What `import` reported for each user. */
  users: (ImportReport & { user: string | undefined })[];
}

/** Copies every memory of a Mem0 store or account, with its dates. Copying again adds only what is new. */
export async function copyFromMem0(source: Mem0Source, target: CopyTarget, options?: CopyOptions): Promise<CopyReport> {
  const { users, unowned } = parseOptions(options);
  const isLibrary = target instanceof Library;
  if (!isLibrary && typeof target !== "function") {
    invalid("The target must be the Memory of purrsist/mem0, or a function that opens a user's memory.");
  }
  const byUser = new Map<string | undefined, Fields[]>();
  for (const memory of await readAll(source, users)) {
    const user = String(memory.user_id ?? memory.userId ?? "") || unowned;
    if (!byUser.has(user)) byUser.set(user, []);
    byUser.get(user)?.push(toImported(memory, isLibrary));
  }
  if (!isLibrary && byUser.has(undefined)) {
    invalid(`Memories that have no user: ${byUser.get(undefined)?.length}. Name a user for them in \`unowned\`.`);
  }

  const report: CopyReport = { imported: 0, skipped: 0, users: [] };
  for (const [user, memories] of byUser) {
    const copy = (memory: Memory) => memory.import(JSON.stringify(memories), { format: "mem0" });
    const done = await (isLibrary ? Library.write(target, user, copy) : closing(await target(user!), copy));
    report.imported += done.imported;
    report.skipped += done.skipped;
    report.users.push({ ...done, user });
  }
  return report;
}

function parseOptions(options: unknown): CopyOptions {
  const given = fields(options, "options", ["users", "unowned"]);
  if ("users" in given && !(Array.isArray(given.users) && given.users.length > 0 && given.users.every(isText))) {
    invalid("users must list one name or more. Leave it out to copy all users.");
  }
  if (given.unowned !== undefined && !isText(given.unowned)) invalid("unowned must be a user's name.");
  return given;
}

/** Mem0's library keeps the day of expiry in the metadata, as ours does. Its hosted API and `import` have a field. */
function toImported(memory: Fields, isLibrary: boolean): Fields {
  const { user_id: _, userId: __, expirationDate, appId, metadata: given, ...rest } = memory;
  const { expiration_date = expirationDate ?? undefined, ...metadata } = isObject(given) ? given : {};
  if (appId) metadata.app_id ??= appId;
  if (memory.updatedAt && memory.updatedAt !== memory.createdAt) metadata[UPDATED_AT] = memory.updatedAt;
  if (!isLibrary) return { ...rest, metadata, expiration_date };
  // Our library hides what has expired by itself, and can show it again, so the fact must not end.
  return { expiration_date: null, ...rest, metadata: { ...metadata, expiration_date } };
}

async function closing<Result>(memory: Memory, work: (memory: Memory) => Promise<Result>): Promise<Result> {
  try {
    return await work(memory);
  } finally {
    await memory.close();
  }
}
