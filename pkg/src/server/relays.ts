// The users' relays, each in a SQLite file that is open while their devices call.

import { later } from "../jobs/waiting.js";
import { folderStorage } from "../store/folder.js";
import type { Storage, Store } from "../store/store.js";
import { Relay } from "../sync/relay.js";

interface Open {
  opened: Promise<{ relay: Relay; store: Store }>;
  callers: number;
  keep?: () => void;
}

const LINGER_MS = 30_000;

export class Relays {
  readonly #storage: Storage;
  readonly #open = new Map<string, Open>();

  constructor(folder: string) {
    this.#storage = folderStorage(folder);
  }

  async use<Result>(user: string, work: (relay: Relay) => Promise<Result>): Promise<Result> {
    const open = this.#open.get(user) ?? {
      opened: this.#storage.open(user).then((store) => ({ store, relay: new Relay(store) })),
      callers: 0,
    };
    this.#open.set(user, open);
    open.keep?.();
    open.callers++;
    let pause = 0;
    try {
      const result = await work((await open.opened).relay);
      pause = LINGER_MS;
      return result;
    } finally {
      // After a failure the file is opened anew, in case that it was replaced.
      if (--open.callers === 0) open.keep = later(pause, () => void this.#close(user, open));
    }
  }

  async erase(user: string): Promise<void> {
    const stores = await this.#storage.existing(user);
    for (const store of stores) await store.close?.();
    if (stores.length > 0) await this.use(user, (relay) => relay.erase());
  }

  /** Answers the devices that wait. */
  async wake(): Promise<void> {
    await Promise.allSettled([...this.#open.values()].map(async ({ opened }) => (await opened).relay.wake()));
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open].map(([user, open]) => this.#close(user, open)));
  }

  async #close(user: string, { opened, keep }: Open): Promise<void> {
    keep?.();
    this.#open.delete(user);
    await opened.then(({ store }) => store.close?.()).catch(() => {});
  }
}
