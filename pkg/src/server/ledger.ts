// What the Worker keeps beside the memories, in one SQLite file: the list of users, what each has spent, and their
// credentials.

import { Counters } from "../cloudflare/object/counters.js";
import { changeCredentials, type Credential, type CredentialChange } from "../cloudflare/object/credentials.js";
import type { State } from "../cloudflare/object/state.js";
import { SCHEMA, UserList } from "../cloudflare/user-list.js";
import { loadDriver } from "../store/sqlite-connection.js";

type Sql = State["storage"]["sql"];

export interface Ledger {
  users: UserList;
  counters: Counters;
  credentials(user: string, change: CredentialChange): Credential[];
  revokeAll(user: string): void;
  close(): void;
}

export async function openLedger(file: string): Promise<Ledger> {
  const database = new (await loadDriver())(file);
  database.exec(`PRAGMA busy_timeout = 5000; PRAGMA secure_delete = ON; ${SCHEMA}
    CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, count TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS credentials (user TEXT PRIMARY KEY, list TEXT NOT NULL) WITHOUT ROWID;`);
  database.prepare("DELETE FROM counters WHERE count ->> 'until' < ?").run([Date.now()]);
  const sql: Sql = {
    exec(query, ...values) {
      const rows = database.prepare(query).all(values) as ReturnType<ReturnType<Sql["exec"]>["toArray"]>;
      return { toArray: () => rows, one: () => rows[0]!, raw: () => rows.map((row) => Object.values(row)).values() };
    },
  };
  const counters = new Counters({
    get(name) {
      const [row] = sql.exec("SELECT count FROM counters WHERE name = ?", name).toArray();
      return row && JSON.parse(row.count as string);
    },
    put: (name, count) => void sql.exec("INSERT OR REPLACE INTO counters VALUES (?, ?)", name, JSON.stringify(count)),
  });
  // As JSON, because SQLite's text ends at a NUL, which a user's name may hold.
  const keyOf = (user: string) => JSON.stringify(user);
  function credentials(user: string, change: CredentialChange): Credential[] {
    const [row] = sql.exec("SELECT list FROM credentials WHERE user = ?", keyOf(user)).toArray();
    return changeCredentials(change, row && JSON.parse(row.list as string), (all) => {
      sql.exec("INSERT OR REPLACE INTO credentials VALUES (?, ?)", keyOf(user), JSON.stringify(all));
    });
  }
  const revokeAll = (user: string) => void sql.exec("DELETE FROM credentials WHERE user = ?", keyOf(user));
  return { users: new UserList(sql), counters, credentials, revokeAll, close: () => database.close() };
}
