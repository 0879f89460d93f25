// One SQLite file as a `Store`: its transactions, and sharing it with other processes.

import { chmodSync, realpathSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { MemoryError, messageOf } from "../error.js";
import { later } from "../jobs/waiting.js";
import { Reserve } from "./reserve.js";
import { Connection, type Driver, loadDriver } from "./sqlite-connection.js";
import { LOG_BYTES, WriteAheadLog } from "./sqlite-log.js";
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
  readonly #connection: Connection;
  readonly #records: Records;
  readonly #log: WriteAheadLog;
  /** The write-ahead log, or the pages that it replaces, may still hold erased bytes. */
  #logHoldsErased = false;
  readonly #reserve: Reserve;
  #hasWritten = false;
  /** The file that was opened, whatever its path leads to now. */
  readonly #inode: bigint | undefined;
  /** It changes with each commit of another connection. */
  #version: number | undefined;
  #stopWatching: (() => void) | undefined;

  private constructor(Sqlite: Driver, file: string, connection: Connection) {
    this.#file = file;
    this.#inode = inodeOf(file);
    this.#connection = connection;
    this.#records = new Records(connection.database);
    this.#reserve = new Reserve(file);
    this.#log = new WriteAheadLog(file, connection, () => {
      this.#requireSameFile();
      return new Connection(Sqlite, file);
    });
  }

  /** Opens the file. With a `user`, makes it theirs if it is new; without, `owner` tells whose it is. */
  static async open(file: string, user?: string): Promise<SqliteStore> {
    const Sqlite = await loadDriver();
    const connection = await withReserve(file, () => new Connection(Sqlite, file));
    try {
      const store = await patiently(file, () => new SqliteStore(Sqlite, file, connection));
      if (user !== undefined) await withReserve(file, () => store.#prepare(user));
      return store;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  /** Whether SQLite finds the file's structure sound. It reads all of it. */
  static async isIntact(file: string): Promise<boolean> {
    try {
      const store = await SqliteStore.open(file);
      const check = () => store.#connection.value("PRAGMA store.integrity_check(1)") === "ok";
      return await withReserve(file, check).finally(() => store.close());
    } catch (error) {
      if ((error as MemoryError).code === "storage_damaged") return false;
      throw error;
    }
  }

  /** The user whose file this is, or `undefined` if it was never set up. */
  owner(): Promise<string | undefined> {
    return patiently(this.#file, () =>
      this.#layout() === 0 ? undefined : this.#connection.value<Buffer>("SELECT user FROM owner").toString(),
    );
  }

  get(keys: Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    const read = () => keys.map((key) => this.#records.get(key));
    // One statement reads at one instant by itself, and every command begins by reading only the head.
    return patiently(this.#file, () =>
      keys.length > 1 ? this.#transaction("BEGIN", read) : (this.#requireSameFile(), read()),
    );
  }

  scan(range: StoreRange): Promise<StoreEntry[]> {
    return patiently(this.#file, () => this.#records.scan(range));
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
    const committed = await (erases ? withReserve : patiently)(this.#file, write);
    if (committed && erases) await this.#finishErasing();
    else this.#tidyLog();
    return committed;
  }

  watch(onCommit: () => Promise<void>): void {
    const look = async () => {
      if (this.#logHoldsErased) this.#tidyLog();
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
    if (this.#logHoldsErased) this.#tidyLog();
    this.#logHoldsErased = false;
    this.#connection.close();
  }

  #prepare(user: string): void {
    const { database } = this.#connection;
    const isNew = this.#layout() === 0;
    keepPrivate(this.#file, isNew);
    if (isNew) database.exec("PRAGMA store.auto_vacuum = FULL");
    this.#connection.value("PRAGMA store.journal_mode = WAL");
    this.#connection.value("PRAGMA store.secure_delete = ON");
    database.exec("PRAGMA store.synchronous = FULL");
    // A process may have died between an erasing commit and emptying the log.
    this.#logHoldsErased = this.#log.bytes > 0;
    if (isNew) {
      this.#transaction("BEGIN IMMEDIATE", () => {
        if (this.#layout() !== 0) return;
        database.exec(`${SCHEMA} PRAGMA store.user_version = ${LAYOUT}`);
        database.prepare("INSERT INTO owner VALUES (?)").run([Buffer.from(user)]);
      });
    }
    this.#tidyLog();
    this.#readVersion();
  }

  #readVersion(): void {
    this.#version = this.#connection.value("PRAGMA store.data_version");
  }

  #layout(): number {
    const layout = this.#connection.value<number>("PRAGMA store.user_version");
    if (layout > LAYOUT) {
      throw new MemoryError("format_too_new", `A newer purrsist wrote ${this.#file}. Upgrade the package.`);
    }
    return layout;
  }

  /** An erasing commit has been made. It fails unless the old bytes go too, and `#tidyLog` then keeps trying. */
  async #finishErasing(): Promise<void> {
    this.#logHoldsErased = true;
    await withReserve(this.#file, () => {
      if (!this.#log.empty()) throw Object.assign(new Error("it is still reading"), { rawCode: SQLITE.busy });
    }).catch((cause: MemoryError) => {
      const state = "The records are erased, but their bytes stay on disk until this is over";
      // The engine passes on these two codes. It takes any other for a commit whose answer got lost.
      throw new MemoryError(cause.code === "storage_full" ? cause.code : "storage_busy", `${state}: ${cause.message}`, {
        cause,
      });
    });
    this.#logHoldsErased = false;
    this.#reserve.fill();
  }

  #tidyLog(): void {
    try {
      if (this.#logHoldsErased) this.#logHoldsErased = !this.#log.empty();
      else if (this.#log.bytes > LOG_BYTES) this.#log.copy();
    } catch {
      // As when another process is writing or the disk is full. The log keeps every commit until the next try.
    }
  }

  #transaction<Result>(begin: "BEGIN" | "BEGIN IMMEDIATE", work: () => Result): Result {
    this.#requireSameFile();
    return this.#connection.transaction(begin, work);
  }

  /** SQLite would go on writing to a file that has no name, and all of that would be lost. */
  #requireSameFile(): void {
    if (this.#inode !== inodeOf(this.#file)) {
      throw new MemoryError("storage_failed", `${this.#file} was removed or replaced. Open the memory again.`);
    }
  }
}

/** For what must work on a full disk. */
function withReserve<Result>(file: string, work: () => Result): Promise<Result> {
  return patiently(file, work).catch((error: MemoryError) => {
    if (error.code !== "storage_full") throw error;
    new Reserve(file).release();
    return patiently(file, work);
  });
}

/** Retries while another process holds the file. SQLite's own waiting would block the event loop. */
async function patiently<Result>(file: string, work: () => Result): Promise<Result> {
  const deadline = performance.now() + BUSY_MS;
  for (let pause = 1; ; pause = Math.min(pause * 2, 16)) {
    try {
      return work();
    } catch (thrown) {
      const error = fileError(thrown, file);
      if (error.code !== "storage_busy" || performance.now() > deadline) throw error;
    }
    await sleep(pause * Math.random());
  }
}

/** SQLite makes files that every user of the machine can read. Any other mode was somebody's choice, and stays. */
function keepPrivate(file: string, isNew: boolean): void {
  if (!isNew && (statSync(file).mode & 0o077) !== 0o044) return;
  for (const ending of ["", "-wal", "-shm"]) {
    try {
      chmodSync(realpathSync(file) + ending, 0o600);
    } catch {
      // A log that is not there yet will get the file's mode. Some file systems have no modes.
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
