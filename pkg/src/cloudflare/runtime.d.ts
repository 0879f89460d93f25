// The little of the Workers runtime that this folder uses. Cloudflare's own declarations are global, and clash
// with those of the DOM. This file is not published: an app's own declarations take its place.

declare module "cloudflare:workers" {
  type SqlValue = ArrayBuffer | string | number | null;

  interface SqlCursor {
    toArray(): Record<string, SqlValue>[];
    one(): Record<string, SqlValue>;
    raw(): IterableIterator<SqlValue[]>;
  }

  interface State {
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

  export abstract class DurableObject<Env = unknown> {
    protected ctx: State;
    protected env: Env;
    constructor(state: State, env: Env);
  }
}

declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
