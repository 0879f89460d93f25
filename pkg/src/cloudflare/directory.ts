// The names of all users, because a Worker cannot list its Durable Objects.
//
// A user's own object writes here twice in its life: before its first write, and when it is erased.
// Otherwise only a listing of users comes this way, so one object serves any number of them.

import { DurableObject } from "cloudflare:workers";
import type { Env } from "./env.js";
import type { Stub } from "./stub.js";

export interface ListedUser {
  name: string;
  /** Epoch milliseconds. */
  since: number;
}

export interface UserPage {
  /** Of all users, not of this page. */
  count: number;
  users: ListedUser[];
}

/** The tally spares each listing a count, which would read every row. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS users (name TEXT PRIMARY KEY, since INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS tally (id INTEGER PRIMARY KEY, users INTEGER NOT NULL);
  INSERT OR IGNORE INTO tally VALUES (0, 0);
  CREATE TRIGGER IF NOT EXISTS joined AFTER INSERT ON users BEGIN UPDATE tally SET users = users + 1; END;
  CREATE TRIGGER IF NOT EXISTS gone AFTER DELETE ON users BEGIN UPDATE tally SET users = users - 1; END;`;

/** Bind it as `PURRSIST_DIRECTORY`. */
export class PurrsistDirectory extends DurableObject<Env> {
  /** @internal */
  constructor(state: ConstructorParameters<typeof DurableObject>[0], env: Env) {
    super(state, env);
    this.ctx.storage.sql.exec(SCHEMA);
  }

  /** @internal Safe to repeat. */
  add(user: string): void {
    this.ctx.storage.sql.exec("INSERT OR IGNORE INTO users VALUES (?, ?)", user, Date.now());
  }

  /** @internal */
  remove(user: string): void {
    this.ctx.storage.sql.exec("DELETE FROM users WHERE name = ?", user);
  }

  /** @internal */
  find(user: string): ListedUser | undefined {
    const [row] = this.ctx.storage.sql.exec("SELECT since FROM users WHERE name = ?", user).toArray();
    return row && { name: user, since: Number(row.since) };
  }

  /** @internal In the order of their names. */
  list(offset: number, limit: number): UserPage {
    const { sql } = this.ctx.storage;
    const rows = sql.exec("SELECT name, since FROM users ORDER BY name LIMIT ? OFFSET ?", limit, offset).toArray();
    return {
      count: Number(sql.exec("SELECT users FROM tally").one().users),
      users: rows.map(({ name, since }) => ({ name: String(name), since: Number(since) })),
    };
  }
}

/** The directory, unless this Worker has none. */
export function directoryOf(env: Env) {
  return env.PURRSIST_DIRECTORY?.getByName("users") as
    Stub<PurrsistDirectory, "add" | "remove" | "find" | "list"> | undefined;
}
