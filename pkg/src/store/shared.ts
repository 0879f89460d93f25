// Many users in an app's own `Store`. Each key begins with its user's name, so users share nothing.

import type { Storage, Store, StoreWrite } from "./store.js";

/** Ends the name. UTF-8 never holds this byte, so no user's prefix begins another's. */
const END = 0xff;

export function sharedStorage(store: Store): Storage {
  return {
    open: async (user) => partOf(store, user),
    existing: async (user) => [partOf(store, user)],
    async users() {
      const users: string[] = [];
      const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
      for (let start = Uint8Array.of(0); ;) {
        const [entry] = await store.scan({ start, end: Uint8Array.of(END), limit: 1 });
        if (!entry) return users;
        const length = entry[0].indexOf(END);
        if (length < 0) {
          start = Uint8Array.of(...entry[0], 0);
          continue;
        }
        start = Uint8Array.from(entry[0].subarray(0, length));
        users.push(decoder.decode(start));
        // Longer names that begin with this one sort before its END, so they have been seen.
        start[length - 1]!++;
      }
    },
  };
}

function partOf(store: Store, user: string): Store {
  const prefix = Uint8Array.of(...new TextEncoder().encode(user), END);
  const within = (key: Uint8Array) => {
    const whole = new Uint8Array(prefix.length + key.length);
    whole.set(prefix);
    whole.set(key, prefix.length);
    return whole;
  };
  const move = (write: StoreWrite): StoreWrite =>
    write.type === "deleteRange"
      ? { ...write, start: within(write.start), end: within(write.end) }
      : { ...write, key: within(write.key) };
  return {
    get: (keys) => store.get(keys.map(within)),
    async scan({ start, end, limit }) {
      const entries = await store.scan({ start: within(start), end: within(end), limit });
      return entries.map(([key, value]) => [key.slice(prefix.length), value]);
    },
    commit: ({ guard, writes, erases }) =>
      store.commit({ guard: { ...guard, key: within(guard.key) }, writes: writes.map(move), erases }),
  };
}
