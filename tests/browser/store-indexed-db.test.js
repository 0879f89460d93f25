import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchBrowser, needs, newProfile, openTab } from "../support/browser.js";
import { files, listen } from "../support/server.js";
import { root } from "../support/setup.js";
import { storeCases } from "../support/store-suite.js";

let browser, server;
before(async () => {
  server = await listen(files({ "/": root }));
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), server?.close()]));

/** A page with `storage`, and `store` open in it with `write` and `read` for one key. */
async function storePage(t) {
  const page = await openTab(await newProfile(t, browser), `${server.url}/package.json`);
  await page.evaluate(async () => {
    await (await import("/pkg/wasm/engine.js")).default();
    const { indexedDbStorage: storage } = await import("/pkg/dist/store/indexed-db.js");
    const store = await storage.open("ada");
    const [key, guard] = [Uint8Array.of(1), { key: Uint8Array.of(0) }];
    Object.assign(window, {
      storage,
      store,
      write: (value, ...more) => store.commit({ guard, writes: [{ type: "put", key, value }, ...more], erases: false }),
      read: async () => (await store.get([key]))[0]?.[0],
    });
  });
  return page;
}

test("the IndexedDB store follows the contract", async (t) => {
  const page = await storePage(t);
  for (const name of Object.keys(storeCases)) {
    await t.test(name, () =>
      page.evaluate(async (user) => {
        const { runStoreCase } = await import("/tests/support/store-suite.js");
        await runStoreCase(user, () => window.storage.open(user));
      }, name),
    );
  }
});

test("writes are strictly durable, and a dropped connection is made again", async (t) => {
  const page = await storePage(t);
  const seen = await page.evaluate(async () => {
    const { transaction } = IDBDatabase.prototype;
    let last;
    IDBDatabase.prototype.transaction = function (...args) {
      return (last = transaction.apply(this, args));
    };
    await window.write(Uint8Array.of(1));
    const { durability } = last;
    last.db.close();
    const read = await window.read();
    last.db.close();
    await window.write(Uint8Array.of(2));
    return [durability, read, await window.read()];
  });
  assert.deepEqual(seen, ["strict", 1, 2]);
});

test("an open store does not block deleting its database, and works afterwards", async (t) => {
  const page = await storePage(t);
  const seen = await page.evaluate(async () => {
    await window.write(Uint8Array.of(1));
    const request = indexedDB.deleteDatabase("purrsist:ada");
    const outcome = await new Promise((resolve) => {
      for (const type of ["success", "blocked"]) request.addEventListener(type, () => resolve(type));
    });
    return [outcome, await window.read(), await window.write(Uint8Array.of(2)), await window.storage.users()];
  });
  assert.deepEqual(seen, ["success", undefined, true, ["ada"]]);
});

test("a full quota is storage_full, writes nothing, and still lets the user erase", needs("devtools"), async (t) => {
  const page = await storePage(t);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: server.url, quotaSize: 300_000 });
  const seen = await page.evaluate(async () => {
    await window.write(Uint8Array.of(1));
    const noise = Array.from({ length: 20 }, (_, i) => ({
      type: "put",
      key: Uint8Array.of(2, i),
      value: crypto.getRandomValues(new Uint8Array(60_000)),
    }));
    const error = await window.write(Uint8Array.of(2), ...noise).catch((thrown) => thrown);
    const kept = await window.read();
    const writes = [{ type: "delete", key: Uint8Array.of(1) }];
    await window.store.commit({ guard: { key: Uint8Array.of(0) }, writes, erases: true });
    return [error.name, error.code, kept, await window.read()];
  });
  assert.deepEqual(seen, ["MemoryError", "storage_full", 1, undefined]);
});
