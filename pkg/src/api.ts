// The package's three functions, given the host that does their work.

import { toMemoryError } from "./error.js";
import { Listeners } from "./events.js";
import { lendApp } from "./host/app.js";
import type { Host } from "./host/host.js";
import { type Connection, Memory } from "./memory.js";
import { parseOpenOptions, parseStorageOptions, parseUser } from "./options.js";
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

export function createApi(host: () => Host | Promise<Host>): Api {
  return {
    openMemory: (options) =>
      explained(async () => {
        const [settings, parts] = parseOpenOptions(options);
        const listeners = new Listeners();
        if (parts.onProgress) listeners.add("progress", parts.onProgress);
        hold(parts.store, 1);
        try {
          const connection = await (await host()).open(settings, lendApp(parts, listeners));
          return new Memory(
            {
              call: (op, args) => connection.call(op, args),
              async close({ abort } = {}) {
                const goesOn = !abort && settings.storage !== "memory" && (await finishWork(connection));
                const closed = connection.close().then(() => hold(parts.store, -1) === 0 && parts.store?.close?.());
                if (goesOn) closed.catch(() => {});
                else await closed;
              },
            },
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

/** Whether some background work outlasted the wait. The connection then closes when that has ended. */
function finishWork(connection: Connection): Promise<boolean> {
  // A memory that cannot work any more must still close.
  return connection.call("finish", "{}").then(
    (json) => JSON.parse(json) === "unfinished",
    () => false,
  );
}

async function explained<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (thrown) {
    throw toMemoryError(thrown, "internal", "purrsist failed unexpectedly. Please report this");
  }
}
