// The `Store` contract as SQL, laid out so that a removed value leaves no byte in the file.
//
// `secure_delete` is not enough: when SQLite rebalances a page it can leave a copy of a moved row in
// the page's unused space, where a later delete does not reach it. So values live in slots that never
// move. A slot is appended once, overwritten with zeros when its value goes, and then used again.

import type Database from "libsql";
import type { StoreEntry, StoreRange, StoreWrite } from "./store.js";

export const SCHEMA = `
  CREATE TABLE store.owner (user BLOB NOT NULL);
  CREATE TABLE store.records (key BLOB PRIMARY KEY, slot INTEGER NOT NULL, length INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE store.slots (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
  CREATE TABLE store.spare (size INTEGER, slot INTEGER, PRIMARY KEY (size, slot)) WITHOUT ROWID;
  CREATE TRIGGER store.vacate AFTER DELETE ON records BEGIN
    UPDATE slots SET bytes = zeroblob(length(bytes)) WHERE id = old.slot;
    INSERT INTO spare SELECT length(bytes), id FROM slots WHERE id = old.slot;
  END;`;

/** A store with no more records than this is cheap to write afresh. */
const FEW = 16;

/** Slots come in eight sizes for each doubling, so that a spare one is likely to fit. */
function slotSize(length: number): number {
  const step = Math.max(16, 2 ** (28 - Math.clz32(length)));
  return Math.max(1, Math.ceil(length / step)) * step;
}

const blob = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
/** In a damaged file a slot may be missing, short or of another type. The engine's checksum then tells. */
const view = (bytes: unknown, length = Infinity) =>
  bytes instanceof Uint8Array
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, Math.max(0, Math.min(length, bytes.length)) || 0)
    : new Uint8Array();

/** Reads and writes records. The caller holds the transaction. */
export class Records {
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(database: Database.Database) {
    this.#database = database;
  }

  get(key: Uint8Array): Uint8Array | undefined {
    const sql = "SELECT bytes, length FROM records LEFT JOIN slots ON id = slot WHERE key = ?";
    const row = this.#row<[Buffer, number]>(sql, blob(key));
    return row && view(...row);
  }

  scan({ start, end, limit }: StoreRange): StoreEntry[] {
    const sql = `SELECT key, bytes, length FROM records LEFT JOIN slots ON id = slot
      WHERE key >= ? AND key < ? ORDER BY key LIMIT ?`;
    const rows = this.#prepare(sql)
      .raw()
      .all([blob(start), blob(end), limit]) as [Buffer, Buffer, number][];
    return rows.map(([key, bytes, length]) => [view(key), view(bytes, length)]);
  }

  apply(write: StoreWrite): void {
    if (write.type === "deleteRange") {
      this.#run("DELETE FROM records WHERE key >= ? AND key < ?", blob(write.start), blob(write.end));
      return;
    }
    this.#run("DELETE FROM records WHERE key = ?", blob(write.key));
    if (write.type === "put") this.#insert(write.key, write.value);
  }

  /** Gives the spare slots back to the file system once nearly everything has been erased. */
  shrink(): void {
    if (this.#row(`SELECT 1 FROM records LIMIT 1 OFFSET ${FEW}`)) return;
    const keys = this.#prepare("SELECT key FROM records").raw().all([]) as [Buffer][];
    const kept = keys.map(([key]) => [key, this.get(key)!] as const);
    this.#database.exec("DELETE FROM slots; DELETE FROM records; DELETE FROM spare");
    for (const [key, value] of kept) this.#insert(key, value);
  }

  #insert(key: Uint8Array, value: Uint8Array): void {
    const bytes = Buffer.alloc(slotSize(value.length));
    bytes.set(value);
    let slot = this.#row<[number]>("SELECT slot FROM spare WHERE size = ? LIMIT 1", bytes.length)?.[0];
    if (slot === undefined) {
      slot = Number(this.#run("INSERT INTO slots (bytes) VALUES (?)", bytes).lastInsertRowid);
    } else {
      this.#run("DELETE FROM spare WHERE size = ? AND slot = ?", bytes.length, slot);
      this.#run("UPDATE slots SET bytes = ? WHERE id = ?", bytes, slot);
    }
    this.#run("INSERT INTO records VALUES (?, ?, ?)", blob(key), slot, value.length);
  }

  #row<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.#prepare(sql).raw().get(values) as Row | undefined;
  }

  #run(sql: string, ...values: unknown[]): Database.RunResult {
    return this.#prepare(sql).run(values);
  }

  #prepare(sql: string): Database.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#database.prepare(sql)));
    return statement;
  }
}
