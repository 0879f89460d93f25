// Checkpoints: copying the write-ahead log into the file, and emptying it.
//
// libsql's SQLite has the WAL-reset bug (sqlite.org/wal.html#walresetbug). A checkpoint notes the log's length, a
// writer in another process starts the log again from its beginning, and the checkpoint then marks the old length as
// copied. The commits that fill that length are never copied, and are lost.
//
// So no checkpoint runs unless a second connection holds a lock that rules this out. These are SQLite's own locks,
// which bind every program and end with a killed process. The one other checkpoint is that of the last connection as
// it closes, for which SQLite locks the whole file.

import { realpathSync, statSync } from "node:fs";
import type { Connection } from "./sqlite-connection.js";

/** The log is copied once it is longer than this. It is about SQLite's own default of 1,000 pages. */
export const LOG_BYTES = 4 << 20;

export class WriteAheadLog {
  readonly #path: string;
  readonly #connection: Connection;
  readonly #connectAgain: () => Connection;

  constructor(file: string, connection: Connection, connectAgain: () => Connection) {
    // SQLite follows links, and keeps the log beside the file itself.
    this.#path = `${realpathSync(file)}-wal`;
    this.#connection = connection;
    this.#connectAgain = connectAgain;
    // A log that starts again is cut back to this, so a longer one is always due for a checkpoint.
    connection.value(`PRAGMA store.journal_size_limit = ${LOG_BYTES}`);
  }

  get bytes(): number {
    return statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Copies all that no reader still needs. The next commit can then start the log again. */
  copy(): void {
    this.#withGuard((guard) => this.#copy(guard));
  }

  /** Copies the log and cuts it to nothing. Returns false if another connection is in the way. */
  empty(): boolean {
    return this.#withGuard((guard) => {
      this.#copy(guard);
      // TRUNCATE needs the write lock itself, and copies without it if it is taken. So here the guard reads. Either it
      // reads the file alone, and SQLite copies nothing into that, or it reads the log, and no writer starts that again.
      return guard.transaction("BEGIN", () => {
        guard.value("PRAGMA store.user_version");
        return this.#connection.value("PRAGMA store.wal_checkpoint(TRUNCATE)") === 0;
      });
    });
  }

  /** Nobody can start the log again while the guard has the write lock. */
  #copy(guard: Connection): void {
    guard.transaction("BEGIN IMMEDIATE", () => this.#connection.value("PRAGMA store.wal_checkpoint(PASSIVE)"));
  }

  #withGuard<Result>(work: (guard: Connection) => Result): Result {
    const guard = this.#connectAgain();
    try {
      return work(guard);
    } finally {
      guard.close();
    }
  }
}
