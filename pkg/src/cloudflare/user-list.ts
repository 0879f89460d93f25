// The names of a server's users, in SQLite.

import type { State } from "./object/state.js";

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
export const SCHEMA = `
  CREATE TABLE IF NOT EXISTS users (name TEXT PRIMARY KEY, since INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS tally (id INTEGER PRIMARY KEY, users INTEGER NOT NULL);
  INSERT OR IGNORE INTO tally VALUES (0, 0);
  CREATE TRIGGER IF NOT EXISTS joined AFTER INSERT ON users BEGIN UPDATE tally SET users = users + 1; END;
  CREATE TRIGGER IF NOT EXISTS gone AFTER DELETE ON users BEGIN UPDATE tally SET users = users - 1; END;`;

export class UserList {
  readonly #sql: State["storage"]["sql"];

  /** The database must have the `SCHEMA`. */
  constructor(sql: State["storage"]["sql"]) {
    this.#sql = sql;
  }

  /** Safe to repeat. */
  add(user: string): void {
    this.#sql.exec("INSERT OR IGNORE INTO users VALUES (?, ?)", user, Date.now());
  }

  remove(user: string): void {
    this.#sql.exec("DELETE FROM users WHERE name = ?", user);
  }

  find(user: string): ListedUser | undefined {
    const [row] = this.#sql.exec("SELECT since FROM users WHERE name = ?", user).toArray();
    return row && { name: user, since: Number(row.since) };
  }

  /** In the order of their names. */
  list(offset: number, limit: number): UserPage {
    const sql = this.#sql;
    const rows = sql.exec("SELECT name, since FROM users ORDER BY name LIMIT ? OFFSET ?", limit, offset).toArray();
    return {
      count: Number(sql.exec("SELECT users FROM tally").one().users),
      users: rows.map(({ name, since }) => ({ name: String(name), since: Number(since) })),
    };
  }
}
