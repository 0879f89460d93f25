// A store that lives only in memory.

import { compareBytes, guardHolds } from "./store.js";
import type { StoreBatch, StoreEntry, StoreRange, Storage, Store } from "./store.js";

/** Entries are kept in sorted pages of at most this many, so that a write moves one page, not all. */
const PAGE = 512;

/** The first index in `0..length` that is not `before` the target. */
function bisect(length: number, before: (index: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1;
    if (before(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

const copy = (bytes: Uint8Array) => new Uint8Array(bytes);

/** A `Store` in memory. Pass one as `storage` to share it between memories, or to reopen one. */
export class MemoryStore implements Store {
  /** No page is empty. */
  readonly #pages: StoreEntry[][] = [];

  get(keys: Uint8Array[]): (Uint8Array | undefined)[] {
    return keys.map((key) => {
      const [page, index] = this.#seek(key);
      const entry = this.#pages[page]?.[index];
      return entry && compareBytes(entry[0], key) === 0 ? copy(entry[1]) : undefined;
    });
  }

  scan({ start, end, limit }: StoreRange): StoreEntry[] {
    const found: StoreEntry[] = [];
    for (let [page, index] = this.#seek(start); page < this.#pages.length; page++, index = 0) {
      for (const [key, value] of this.#pages[page]!.slice(index)) {
        if (found.length >= limit || compareBytes(key, end) >= 0) return found;
        found.push([copy(key), copy(value)]);
      }
    }
    return found;
  }

  commit({ guard, writes }: StoreBatch): boolean {
    if (!guardHolds(guard, this.get([guard.key])[0])) return false;
    for (const write of writes) {
      if (write.type === "put") this.#put(copy(write.key), copy(write.value));
      else if (write.type === "delete") this.#remove(write.key, Uint8Array.of(...write.key, 0));
      else this.#remove(write.start, write.end);
    }
    return true;
  }

  /** Where `key` is or would go. The index is past a page's end only in the last page. */
  #seek(key: Uint8Array): [page: number, index: number] {
    const page = bisect(this.#pages.length - 1, (i) => compareBytes(this.#pages[i]!.at(-1)![0], key) < 0);
    const entries = this.#pages[page] ?? [];
    return [page, bisect(entries.length, (i) => compareBytes(entries[i]![0], key) < 0)];
  }

  #put(key: Uint8Array, value: Uint8Array): void {
    const [page, index] = this.#seek(key);
    const entries = (this.#pages[page] ??= []);
    const replaces = entries[index] !== undefined && compareBytes(entries[index][0], key) === 0;
    entries.splice(index, replaces ? 1 : 0, [key, value]);
    if (entries.length > PAGE) this.#pages.splice(page + 1, 0, entries.splice(PAGE / 2));
  }

  #remove(start: Uint8Array, end: Uint8Array): void {
    for (;;) {
      const [page, from] = this.#seek(start);
      const entries = this.#pages[page] ?? [];
      const to = bisect(entries.length, (i) => compareBytes(entries[i]![0], end) < 0);
      if (to <= from) return;
      entries.splice(from, to - from);
      if (entries.length === 0) this.#pages.splice(page, 1);
    }
  }
}

const open = new Map<MemoryStore, string>();

/** `storage: "memory"`: each memory gets a new store, which lasts until that memory closes. */
export const memoryStorage: Storage = {
  async open(user) {
    const store = new MemoryStore();
    open.set(store, user);
    return Object.assign(view(store), { close: () => void open.delete(store) });
  },
  existing: async (user) => [...open].filter(([, owner]) => owner === user).map(([store]) => view(store)),
  users: async () => [...new Set(open.values())],
};

function view(store: MemoryStore): Store {
  return { get: (keys) => store.get(keys), scan: (range) => store.scan(range), commit: (b) => store.commit(b) };
}
