// The part of a Durable Object's state that this package uses.

type SqlValue = ArrayBuffer | string | number | null;

interface SqlCursor {
  toArray(): Record<string, SqlValue>[];
  one(): Record<string, SqlValue>;
  raw(): IterableIterator<SqlValue[]>;
}

export interface State {
  id: { toString(): string };
  storage: {
    sql: { exec(query: string, ...values: (SqlValue | Uint8Array)[]): SqlCursor };
    kv: {
      get<Value>(key: string): Value | undefined;
      put(key: string, value: unknown): void;
      list<Value>(options: { prefix: string }): Iterable<[string, Value]>;
    };
    transactionSync<Result>(work: () => Result): Result;
    setAlarm(at: number): Promise<void>;
    deleteAlarm(): Promise<void>;
    deleteAll(): Promise<void>;
  };
  blockConcurrencyWhile<Result>(work: () => Promise<Result>): Promise<Result>;
}
