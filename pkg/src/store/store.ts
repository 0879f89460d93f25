// The contract between the engine and the place that keeps its bytes.

/** The keys from `start` up to, but not including, `end`. Keys are ordered byte by byte. */
export interface StoreRange {
  start: Uint8Array;
  end: Uint8Array;
  /** The most entries to return. */
  limit: number;
}

export type StoreWrite =
  | { type: "put"; key: Uint8Array; value: Uint8Array }
  | { type: "delete"; key: Uint8Array }
  | { type: "deleteRange"; start: Uint8Array; end: Uint8Array };

export interface StoreBatch {
  /** The batch applies only if `key` holds exactly `value`, or, with no `value`, is absent. */
  guard: { key: Uint8Array; value?: Uint8Array | undefined };
  /** Applied in order. */
  writes: StoreWrite[];
  /** The user is erasing something: leave no byte of a removed value in any file. */
  erases: boolean;
}

export type StoreEntry = [key: Uint8Array, value: Uint8Array];

/** An ordered map of bytes with one atomic write. Values are under 1 MB. */
export interface Store {
  /** The value of each key, or `undefined`, all read at one moment. */
  get(keys: Uint8Array[]): Promise<(Uint8Array | undefined)[]> | (Uint8Array | undefined)[];
  /** The first `limit` entries of the range, in ascending order. */
  scan(range: StoreRange): Promise<StoreEntry[]> | StoreEntry[];
  /** Applies every write, durably, and returns true. If the guard fails, applies none and returns false. */
  commit(batch: StoreBatch): Promise<boolean> | boolean;
  close?(): Promise<void> | void;
}

export interface WatchedStore extends Store {
  /** Until the store closes, calls `onCommit` soon after other connections commit, and waits for it. */
  watch?(onCommit: () => Promise<void>): void;
}

/** A place that holds one store for each user. */
export interface Storage {
  /** Opens the user's store, creating it if need be. */
  open(user: string): Promise<WatchedStore>;
  /** Opens the stores that the user already has, and creates none. */
  existing(user: string): Promise<Store[]>;
  /** Every user who has a store, even an empty one. */
  users(): Promise<string[]>;
  /** Removes the user's store if it is so damaged that a commit could fail, or leave bytes behind. */
  discardIfDamaged?(user: string): Promise<void>;
  /** Whether the browser has promised not to evict this storage. */
  persisted?(): Promise<boolean>;
}

export function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    if (a[i] !== b[i]) return a[i]! - b[i]!;
  }
  return a.length - b.length;
}

/** Whether a guard's key holds what the guard expects. */
export function guardHolds(guard: StoreBatch["guard"], held: Uint8Array | undefined): boolean {
  return held && guard.value ? compareBytes(held, guard.value) === 0 : !held && !guard.value;
}
