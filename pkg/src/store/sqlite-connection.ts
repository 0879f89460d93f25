// A connection to one SQLite file, which SQL calls `store`.

import type Database from "libsql";
import { MemoryError, messageOf } from "../error.js";

export type Driver = typeof Database;

export async function loadDriver(): Promise<Driver> {
  const libsql = await import("libsql").catch((cause: unknown) => {
    const cure = 'Reinstall with optional dependencies, or pass storage: "memory" or your own Store';
    throw new MemoryError("unsupported", `SQLite (libsql) did not load. ${cure}: ${messageOf(cause)}`, { cause });
  });
  return libsql.default;
}

export class Connection {
  readonly database: Database.Database;

  constructor(Sqlite: Driver, file: string) {
    // libsql keeps a closed file open until its statements are garbage collected. DETACH closes it at once.
    this.database = new Sqlite(":memory:");
    try {
      // On macOS a plain fsync leaves the data in the drive's cache, where a power cut loses it.
      this.database.exec("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON");
      // SQLite's own checkpoints are not safe beside other processes: see sqlite-log.ts.
      this.value("PRAGMA wal_autocheckpoint = 0");
      this.database.prepare("ATTACH ? AS store").run([file]);
    } catch (error) {
      this.database.close();
      throw error;
    }
  }

  /** The first column of the first row. */
  value<Value>(sql: string): Value {
    return (this.database.prepare(sql).raw().all([]) as [Value][])[0]![0];
  }

  transaction<Result>(begin: "BEGIN" | "BEGIN IMMEDIATE", work: () => Result): Result {
    this.database.exec(begin);
    try {
      const result = work();
      this.database.exec("COMMIT");
      return result;
    } finally {
      if (this.database.inTransaction) this.database.exec("ROLLBACK");
    }
  }

  close(): void {
    if (!this.database.open) return;
    this.database.exec("DETACH store");
    this.database.close();
  }
}
