// One SQLite file as a `Store`: its connection, its transactions, and sharing it with other processes.

import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type Database from "libsql";
import { MemoryError, messageOf } from "../error.js";
import { later } from "../jobs/waiting.js";
import { Reserve } from "./reserve.js";
import { Records, SCHEMA } from "./sqlite-records.js";
import { guardHolds } from "./store.js";
import type { StoreBatch, StoreEntry, StoreRange, WatchedStore } from "./store.js";

/** The version of the tables. The engine keeps its own, for what is in them. */
const LAYOUT = 1;
const BUSY_MS = 15_000;
/** How often a store looks for other processes' commits. */
const WATCH_MS = 250;
/** SQLite's primary result codes. */
const SQLITE = { busy: 5, locked: 6, corrupt: 11, full: 13, protocol: 15, notADatabase: 26 };
/** The extended code for a full disk when the log's index must grow. */
const NO_ROOM_FOR_INDEX = 4874;

export class SqliteStore implements WatchedStore {
  readonly #file: string;
  readonly #database: Database.Database;
  readonly #records: Records;
  /** The write-ahead log may still hold erased bytes. */
  #logHoldsErased = false;
  readonly #reserve: Reserve;
  #hasWritten = false;
  /** The file that was opened, whatever its path leads to now. */
  #inode: bigint | undefined;
  /** It changes with each commit of another connection. */
  #version: number | undefined;
  #stopWatching: (() => void) | undefined;

  private constructor(file: string, database: Database.Database) {
    this.#file = file;
    this.#database = database;
    this.#records = new Records(database);
    this.#reserve = new Reserve(file);
  }

  /** Opens the file. With a `user`, makes it theirs if it is new; without, `owner` tells whose it is. */
  static async open(file: string, user?: string): Promise<SqliteStore> {
    const { default: Sqlite } = await import("libsql").catch((cause: unknown) => {
      const cure = 'Reinstall with optional dependencies, or pass storage: "memory" or your own Store';
      throw new MemoryError("unsupported", `SQLite (libsql) did not load. ${cure}: ${messageOf(cause)}`, { cause });
    });
    // libsql keeps a closed file open until its statements are garbage collected. DETACH closes it at once.
    const database = new Sqlite(":memory:");
    const store = new SqliteStore(file, database);
    try {
      await store.#withReserve(() => database.prepare("ATTACH ? AS store").run([file]));
      if (user !== undefined) await store.#withReserve(() => store.#prepare(user));
      store.#inode = inodeOf(file);
      return store;
    } catch (error) {
      store.close();
      throw error;
    }
  }

  /** Whether SQLite finds the file's structure sound. It reads all of it. */
  static async isIntact(file: string): Promise<boolean> {
    try {
      const store = await SqliteStore.open(file);
      const check = () => store.#value("PRAGMA store.integrity_check(1)") === "ok";
      return await store.#withReserve(check).finally(() => store.close());
    } catch (error) {
      if ((error as MemoryError).code === "storage_damaged") return false;
      throw error;
    }
  }

  /** The user whose file this is, or `undefined` if it was never set up. */
  owner(): Promise<string | undefined> {
    return this.#patiently(() =>
      this.#layout() === 0 ? undefined : this.#value<Buffer>("SELECT user FROM owner").toString(),
    );
  }

  get(keys: Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    return this.#patiently(() => this.#transaction("BEGIN", () => keys.map((key) => this.#records.get(key))));
  }

  scan(range: StoreRange): Promise<StoreEntry[]> {
    return this.#patiently(() => this.#records.scan(range));
  }

  async commit({ guard, writes, erases }: StoreBatch): Promise<boolean> {
    const write = () =>
      this.#transaction("BEGIN IMMEDIATE", () => {
        if (!guardHolds(guard, this.#records.get(guard.key))) return false;
        for (const each of writes) this.#records.apply(each);
        if (erases) this.#records.shrink();
        return true;
      });
    if (!this.#hasWritten) this.#reserve.fill();
    this.#hasWritten = true;
    const committed = await (erases ? this.#withReserve(write) : this.#patiently(write));
    if (committed && erases) {
      this.#logHoldsErased = true;
      await this.#withReserve(() => {
        if (!this.#emptyLog()) throw Object.assign(new Error("a reader holds the log"), { rawCode: SQLITE.busy });
      });
      this.#reserve.fill();
    } else if (this.#logHoldsErased) {
      await this.#withReserve(() => this.#emptyLog());
    }
    return committed;
  }

  watch(onCommit: () => Promise<void>): void {
    const look = async () => {
      const before = this.#version;
      try {
        this.#readVersion();
      } catch {
        // The next call will tell.
      }
      if (this.#version !== before) await onCommit();
      this.#stopWatching &&= later(WATCH_MS, () => void look());
    };
    this.#stopWatching = later(WATCH_MS, () => void look());
  }

  close(): void {
    this.#stopWatching?.();
    this.#stopWatching = undefined;
    try {
      this.#database.exec("DETACH store");
    } catch {
      // It was never attached.
    }
    this.#database.close();
  }

  #prepare(user: string): void {
    const isNew = this.#layout() === 0;
    if (isNew) this.#database.exec("PRAGMA store.auto_vacuum = FULL");
    this.#value("PRAGMA store.journal_mode = WAL");
    this.#value("PRAGMA store.secure_delete = ON");
    this.#database.exec("PRAGMA store.synchronous = FULL");
    if (isNew) {
      this.#transaction("BEGIN IMMEDIATE", () => {
        if (this.#layout() !== 0) return;
        this.#database.exec(`${SCHEMA} PRAGMA store.user_version = ${LAYOUT}`);
        this.#database.prepare("INSERT INTO owner VALUES (?)").run([Buffer.from(user)]);
      });
    }
    // A process may have died between an erasing commit and emptying the log.
    this.#logHoldsErased = true;
    try {
      this.#emptyLog();
    } catch (thrown) {
      // A full disk must not keep the user from reading and erasing.
      if (fileError(thrown, this.#file).code !== "storage_full") throw thrown;
    }
    this.#readVersion();
  }

  #readVersion(): void {
    this.#version = this.#value("PRAGMA store.data_version");
  }

  #layout(): number {
    const layout = this.#value<number>("PRAGMA store.user_version");
    if (layout > LAYOUT) {
      throw new MemoryError("format_too_new", `A newer purrsist wrote ${this.#file}. Upgrade the package.`);
    }
    return layout;
  }

  #emptyLog(): boolean {
    const emptied = this.#value("PRAGMA store.wal_checkpoint(TRUNCATE)") === 0;
    if (emptied) this.#logHoldsErased = false;
    return emptied;
  }

  #value<Value>(sql: string): Value {
    return (this.#database.prepare(sql).raw().all([]) as [Value][])[0]![0];
  }

  #transaction<Result>(begin: string, work: () => Result): Result {
    // SQLite would go on writing to a file that has no name, and all of that would be lost.
    if (this.#inode !== undefined && this.#inode !== inodeOf(this.#file)) {
      throw new MemoryError("storage_failed", `${this.#file} was removed or replaced. Open the memory again.`);
    }
    this.#database.exec(begin);
    try {
      const result = work();
      this.#database.exec("COMMIT");
      return result;
    } finally {
      if (this.#database.inTransaction) this.#database.exec("ROLLBACK");
    }
  }

  /** For what must work on a full disk. */
  #withReserve<Result>(work: () => Result): Promise<Result> {
    return this.#patiently(work).catch((error: MemoryError) => {
      if (error.code !== "storage_full") throw error;
      this.#reserve.release();
      return this.#patiently(work);
    });
  }

  /** Retries while another process holds the file. SQLite's own waiting would block the event loop. */
  async #patiently<Result>(work: () => Result): Promise<Result> {
    const deadline = performance.now() + BUSY_MS;
    for (let pause = 1; ; pause = Math.min(pause * 2, 16)) {
      try {
        return work();
      } catch (thrown) {
        const error = fileError(thrown, this.#file);
        if (error.code !== "storage_busy" || performance.now() > deadline) throw error;
      }
      await sleep(pause * Math.random());
    }
  }
}

const inodeOf = (file: string) => statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;

/** Explains a failure of SQLite or of the file system. */
export function fileError(cause: unknown, file: string): MemoryError {
  if (cause instanceof MemoryError) return cause;
  const { rawCode = 0, code } = cause as { rawCode?: number; code?: string };
  const detail = `(${messageOf(cause)})`;
  switch (code === "ENOSPC" || code === "EDQUOT" || rawCode === NO_ROOM_FOR_INDEX ? SQLITE.full : rawCode & 0xff) {
    case SQLITE.busy:
    case SQLITE.locked:
    case SQLITE.protocol:
      return new MemoryError("storage_busy", `Another process holds ${file} ${detail}. Try again.`, { cause });
    case SQLITE.full:
      return new MemoryError("storage_full", `The disk of ${file} is full ${detail}. Free space.`, { cause });
    case SQLITE.corrupt:
    case SQLITE.notADatabase:
      return new MemoryError("storage_damaged", `${file} is damaged ${detail}. Restore or remove it.`, { cause });
    default:
      return new MemoryError("storage_failed", `Cannot use ${file} ${detail}. Check the path and its permissions.`, {
        cause,
      });
  }
}
