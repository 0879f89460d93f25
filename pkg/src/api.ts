// The package's three functions, given the host that does their work.

import { toMemoryError } from "./error.js";
import { Listeners } from "./events.js";
import { lendApp } from "./host/app.js";
import type { Host } from "./host/host.js";
import { readKey } from "./key.js";
import { type Connection, Memory } from "./memory.js";
import { parseOpenOptions, parseStorageOptions } from "./options.js";
import { parseUser } from "./user.js";
import type { OpenOptions, StorageOptions } from "./options.js";
import type { Store } from "./store/store.js";

export interface Api {
  openMemory(this: void, options?: OpenOptions): Promise<Memory>;
  listUsers(this: void, options?: StorageOptions): Promise<string[]>;
  deleteUser(this: void, user: string, options?: StorageOptions): Promise<void>;
}

/** How many open memories use each of the app's stores. The last one to close closes the store. */
const holders = new WeakMap<Store, number>();

function hold(store: Store | undefined, change: 1 | -1): number {
  if (!store) return 0;
  const count = (holders.get(store) ?? 0) + change;
  holders.set(store, count);
  return count;
}

/** `listen` is the `fetch` for a request that only waits for other devices, if that needs another. */
export function createApi(host: () => Host | Promise<Host>, listen?: typeof fetch): Api {
  return {
    openMemory: (options) =>
      explained(async () => {
        const [settings, parts] = parseOpenOptions(options);
        if (parts.keys) {
          const { key, previousKey } = parts.keys;
          settings.keys = {
            key: await readKey(key, "key"),
            previousKey: previousKey === undefined ? undefined : await readKey(previousKey, "previousKey"),
          };
        }
        if (parts.relay) parts.relay.listen = listen;
        const listeners = new Listeners();
        if (parts.onProgress) listeners.add("progress", parts.onProgress);
        hold(parts.store, 1);
        try {
          const connection = await (await host()).open(settings, lendApp(parts, listeners));
          const release = async () => void (hold(parts.store, -1) === 0 && (await parts.store?.close?.()));
          const isKept = settings.storage !== "memory" || parts.relay !== undefined;
          return new Memory(
            { call: (op, args) => connection.call(op, args), close: closer(connection, isKept, release) },
            listeners,
          );
        } catch (error) {
          hold(parts.store, -1);
          throw error;
        }
      }),
    listUsers: (options) =>
      explained(async () => {
        const [storage, store] = parseStorageOptions(options);
        return (await host()).listUsers(storage, lendApp({ store }));
      }),
    deleteUser: (user, options) =>
      explained(async () => {
        const [storage, store] = parseStorageOptions(options);
        return (await host()).deleteUser(parseUser(user), storage, lendApp({ store }));
      }),
  };
}

/**
 * Makes a connection's `close`. If what is stored outlives the memory (`isKept`), it first waits briefly for the background
 * work that is due. Slower work goes on after `close` resolves, until it ends or `close` is called with `abort`.
 */
function closer(connection: Connection, isKept: boolean, release: () => Promise<void>): Connection["close"] {
  let finishing: Promise<boolean> | undefined;
  let closed: Promise<void> | undefined;
  return async ({ abort } = {}) => {
    // A memory that cannot work any more, or has closed, refuses these calls, and that must not fail the closing.
    if (finishing && abort) await connection.call("abort", "{}").catch(() => {});
    const finish = () =>
      connection.call("finish", "{}").then(
        (json) => json === '"unfinished"',
        () => false,
      );
    const goesOn = await (finishing ??= abort || !isKept ? Promise.resolve(false) : finish());
    closed ??= connection.close().then(release);
    if (goesOn && !abort) closed.catch(() => {});
    else await closed;
  };
}

async function explained<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (thrown) {
    throw toMemoryError(thrown, "internal", "purrsist failed unexpectedly. Please report this");
  }
}
