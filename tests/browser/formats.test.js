// What any released version stored in IndexedDB opens, whole. Its keys and values are those of the SQLite file.
import { test } from "node:test";
import { contents } from "../formats/contents.js";
import { STORES } from "../formats/kept.js";
import { newProfile, openTab, useSite } from "../support/browser.js";

const site = useSite();

for (const { name, entries, assertWhole } of STORES) {
  test(`a database of ${name} opens whole`, async (t) => {
    const rows = entries().map((entry) => entry.map((bytes) => Buffer.from(bytes).toString("hex")));
    const page = await openTab(await newProfile(t, site.browser), site.url);
    await page.evaluate(async (pairs) => {
      const bytes = (hex) => Uint8Array.from(hex.match(/../g), (pair) => Number.parseInt(pair, 16));
      const request = indexedDB.open("purrsist:fixture", 1);
      request.addEventListener("upgradeneeded", () => {
        const store = request.result.createObjectStore("records");
        for (const [key, value] of pairs) store.put(bytes(value), bytes(key));
      });
      await new Promise((resolve) => request.addEventListener("success", resolve));
      request.result.close();
      window.memory = await window.purrsist.openMemory({
        user: "fixture",
        timeZone: "UTC",
        embedder: false,
        consolidate: false,
      });
    }, rows);
    assertWhole(JSON.parse(await page.evaluate(`(${contents})(window.memory).then(JSON.stringify)`)));
  });
}
