// The `Store` contract in a Durable Object's SQLite.
//
// Node's layout, which overwrites a value in place, would buy nothing here: Cloudflare keeps 30 days of history
// whatever we do, and bills each row that is written. So a record is one row.

import { MemoryError, messageOf, toMemoryError } from "../../error.js";
import { guardHolds } from "../../store/store.js";
import type { StoreBatch, StoreEntry, StoreRange, Store, StoreWrite } from "../../store/store.js";
import type { State } from "./state.js";

/** A scan stops early after this much, and the engine asks for the rest. */
const SCAN_BYTES = 2 ** 20;

const bytes = (value: unknown) => new Uint8Array(value as ArrayBuffer);

/** Every method is synchronous, so nothing else in the isolate runs during a command. */
export class ObjectStore implements Store {
  readonly #storage: State["storage"];
  readonly #table: string;
  #hasTable = false;

  constructor(storage: State["storage"], table: "records" | "blobs" = "records") {
    this.#storage = storage;
    this.#table = table;
  }

  get(keys: Uint8Array[]): (Uint8Array | undefined)[] {
    if (!this.#exists()) return keys.map(() => undefined);
    return keys.map((key) => {
      const [row] = this.#storage.sql.exec(`SELECT value FROM ${this.#table} WHERE key = ?`, key).toArray();
      return row && bytes(row.value);
    });
  }

  scan({ start, end, limit }: StoreRange): StoreEntry[] {
    if (!this.#exists()) return [];
    const sql = `SELECT key, value FROM ${this.#table} WHERE key >= ? AND key < ? ORDER BY key LIMIT ?`;
    const entries: StoreEntry[] = [];
    let size = 0;
    for (const [key, value] of this.#storage.sql.exec(sql, start, end, limit).raw()) {
      entries.push([bytes(key), bytes(value)]);
      if ((size += (value as ArrayBuffer).byteLength) < SCAN_BYTES) continue;
      // A cursor that is left open keeps its read transaction. Running its statement again ends it.
      this.#storage.sql.exec(sql, start, end, 0).toArray();
      break;
    }
    return entries;
  }

  /** The runtime holds back the object's replies until the commit is durable. */
  commit({ guard, writes }: StoreBatch): boolean {
    if (!guardHolds(guard, this.get([guard.key])[0])) return false;
    try {
      this.#storage.transactionSync(() => {
        if (!this.#hasTable) {
          this.#storage.sql.exec(
            `CREATE TABLE ${this.#table} (key BLOB PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID`,
          );
        }
        for (const write of writes) this.#apply(write);
      });
    } catch (cause) {
      if (!messageOf(cause).includes("SQLITE_FULL")) throw toMemoryError(cause, "storage_failed", "SQLite failed");
      throw new MemoryError("storage_full", "The Durable Object's storage is full. Erase something.", { cause });
    }
    return true;
  }

  #apply(write: StoreWrite): void {
    const { sql } = this.#storage;
    if (write.type === "put") sql.exec(`INSERT OR REPLACE INTO ${this.#table} VALUES (?, ?)`, write.key, write.value);
    else if (write.type === "delete") sql.exec(`DELETE FROM ${this.#table} WHERE key = ?`, write.key);
    else sql.exec(`DELETE FROM ${this.#table} WHERE key >= ? AND key < ?`, write.start, write.end);
  }

  /** The first commit makes the table, so that reading a user who does not exist stores nothing. */
  #exists(): boolean {
    const sql = `SELECT 1 FROM sqlite_master WHERE name = '${this.#table}'`;
    return (this.#hasTable ||= this.#storage.sql.exec(sql).toArray().length > 0);
  }
}
