// What any released version stored in IndexedDB opens, whole. Its keys and values are those of the SQLite file.
import { test } from "node:test";
import Database from "libsql";
import { contents } from "../formats/contents.js";
import { VERSIONS } from "../formats/kept.js";
import { newProfile, openTab, useSite } from "../support/browser.js";

const site = useSite();

for (const { version, copy, assertWhole } of VERSIONS) {
  test(`a database of format ${version} opens whole`, async (t) => {
    const database = new Database(copy().file);
    const sql = "SELECT hex(key), hex(substr(bytes, 1, length)) FROM records JOIN slots ON id = slot";
    const rows = database.prepare(sql).raw().all([]);
    database.close();

    const page = await openTab(await newProfile(t, site.browser), site.url);
    await page.evaluate(async (entries) => {
      const bytes = (hex) => Uint8Array.from(hex.match(/../g), (pair) => Number.parseInt(pair, 16));
      const request = indexedDB.open("purrsist:fixture", 1);
      request.addEventListener("upgradeneeded", () => {
        const store = request.result.createObjectStore("records");
        for (const [key, value] of entries) store.put(bytes(value), bytes(key));
      });
      await new Promise((resolve) => request.addEventListener("success", resolve));
      request.result.close();
      window.memory = await window.purrsist.openMemory({ user: "fixture", timeZone: "UTC", embedder: false });
    }, rows);
    assertWhole(JSON.parse(await page.evaluate(`(${contents})(window.memory).then(JSON.stringify)`)));
  });
}
