// Opening, listing and deleting memories in the thread where the engine runs.

import { type MemoryError, toMemoryError } from "../error.js";
import { isOwn } from "../jobs/embedding.js";
import type { Connection } from "../memory.js";
import type { Settings, StorageSetting } from "../options.js";
import { memoryStorage, MemoryStore } from "../store/memory.js";
import { sharedStorage } from "../store/shared.js";
import type { Storage, Store } from "../store/store.js";
import type { App } from "./app.js";
import { LocalConnection } from "./connection.js";
import { Engine } from "./engine.js";
import { newHandle } from "./handle.js";
import { replacing } from "./instance.js";
import type { Peers, Platform, Written } from "./platform.js";
import { zoneOffsets } from "./time-zone.js";

export interface Host {
  open(settings: Settings, app: App): Promise<Connection>;
  listUsers(storage: StorageSetting, app: App): Promise<string[]>;
  deleteUser(user: string, storage: StorageSetting, app: App): Promise<void>;
}

let engineLoaded: Promise<unknown> | undefined;

export function localHost(platform: Platform): Host {
  async function prepare(setting: StorageSetting, app: App): Promise<Storage> {
    await (engineLoaded ??= platform.loadEngine().catch((thrown: unknown) => {
      engineLoaded = undefined;
      const cure = "Check that engine_bg.wasm is served, and that a Content-Security-Policy has 'wasm-unsafe-eval'";
      throw toMemoryError(thrown, "unsupported", `The engine's WebAssembly did not load. ${cure}`);
    }));
    await replacing;
    if (setting === "memory") return memoryStorage;
    if (setting === "app") return sharedStorage(app);
    return platform.storage(setting === "default" ? undefined : setting.path);
  }

  const join = (setting: StorageSetting, user: string, onWrite: (written: Written) => void = () => {}) =>
    setting === "default" ? platform.peers?.(user, onWrite) : undefined;

  return {
    async open(settings, app) {
      const offsets = zoneOffsets(settings.timeZone);
      const storage = await prepare(settings.storage, app);
      const { embedder } = settings;
      // On an empty store first, so that a bad option fails here and creates no file.
      if (isOwn(embedder)) await onEach([new MemoryStore()], (engine) => engine.ask("useEmbedder", embedder));
      const config = { embedder: embedder !== false, llm: settings.llm, ...settings.index, ...settings.keys };
      const handle = newHandle(config, offsets);
      const store = await storage.open(settings.user).catch((error: unknown) => {
        handle.free();
        throw error;
      });
      let onWrite: (written: Written) => void = () => {};
      const peers = join(settings.storage, settings.user, (written) => onWrite(written));
      const engine = new Engine(handle, store, peers);
      try {
        if (settings.repair) await engine.ask("doctor", { options: { repair: true } });
        await engine.run("open");
      } catch (error) {
        await engine.close();
        throw error;
      }
      const connection = new LocalConnection({ engine, settings, app, platform, storage });
      onWrite = (written) => connection.writtenElsewhere(written);
      store.watch?.(() => connection.committedElsewhere());
      return connection;
    },

    async listUsers(setting, app) {
      const storage = await prepare(setting, app);
      const users: string[] = [];
      for (const user of await storage.users().catch(storageFailed)) {
        const found = await storage
          .existing(user)
          .then((stores) => onEach(stores, (engine) => engine.ask<boolean>("exists")))
          // A damaged store is still there to be repaired or deleted.
          .catch((error: MemoryError) => (error.code === "storage_damaged" ? [true] : Promise.reject(error)));
        if (found.includes(true)) users.push(user);
      }
      return users.toSorted();
    },

    async deleteUser(user, setting, app) {
      const storage = await prepare(setting, app);
      const destroy = (engine: Engine) => engine.run("destroy").then(() => engine.announce("records"));
      await storage.discardIfDamaged?.(user);
      await onEach(await storage.existing(user).catch(storageFailed), destroy, () => join(setting, user));
    },
  };
}

/** Lends each store a bare engine, and then closes both. */
function onEach<Result>(stores: Store[], use: (engine: Engine) => Promise<Result>, peers?: () => Peers | undefined) {
  return Promise.all(
    stores.map((store) => {
      const engine = new Engine(
        newHandle({ embedder: false }, () => 0),
        store,
        peers?.(),
      );
      return use(engine).finally(() => engine.close());
    }),
  );
}

function storageFailed(thrown: unknown): never {
  throw toMemoryError(thrown, "storage_failed", "The storage could not list its users");
}
