// A folder with one SQLite file for each user.

import { createHash } from "node:crypto";
import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileError, SqliteStore } from "./sqlite.js";
import type { Storage } from "./store.js";

const FILE_NAME = /^[a-z0-9]{1,24}-[0-9a-f]{32}\.sqlite$/;

/** The letters are for people. The hash keeps any two names apart, also where the disk ignores case. */
function fileName(user: string): string {
  const letters =
    user
      .toLowerCase()
      .replace(/[^a-z0-9]/g, "")
      .slice(0, 24) || "user";
  return `${letters}-${createHash("sha256").update(user).digest("hex").slice(0, 32)}.sqlite`;
}

/** One damaged file must not hide the other users. Its own cannot be named, so a warning names the file. */
async function ownerOf(file: string): Promise<string | undefined> {
  try {
    const store = await SqliteStore.open(file);
    return await store.owner().finally(() => store.close());
  } catch (thrown) {
    const error = fileError(thrown, file);
    if (error.code !== "storage_damaged") throw error;
    process.emitWarning(`A user is left out of the list. ${error.message}`, { code: error.code });
    return undefined;
  }
}

export function folderStorage(path: string): Storage {
  const folder = resolve(path);
  const unlessMissing = (error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw fileError(error, folder);
    return undefined;
  };
  return {
    async open(user) {
      await mkdir(folder, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
        throw fileError(error, folder);
      });
      return SqliteStore.open(join(folder, fileName(user)), user);
    },
    async existing(user) {
      return (await stat(join(folder, fileName(user))).catch(unlessMissing)) ? [await this.open(user)] : [];
    },
    async discardIfDamaged(user) {
      const file = join(folder, fileName(user));
      if (!(await stat(file).catch(unlessMissing)) || (await SqliteStore.isIntact(file))) return;
      for (const ending of ["-wal", "-shm", ""]) await rm(file + ending).catch(unlessMissing);
    },
    async users() {
      const users: string[] = [];
      for (const name of (await readdir(folder).catch(unlessMissing)) ?? []) {
        if (!FILE_NAME.test(name)) continue;
        const user = await ownerOf(join(folder, name));
        if (user !== undefined) users.push(user);
      }
      return users;
    },
  };
}
