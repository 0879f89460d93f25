// The repository served as it is, so that a page can import the built package and the tests' own modules.
import { after, before } from "node:test";
import { openTab } from "./browser.js";
import { files, listen } from "./server.js";
import { root } from "./setup.js";

const PAGE = '<!doctype html><meta charset="utf-8"><title>purrsist under test</title><link rel="icon" href="data:,">';

/** Starts the site, and a browser if `launch` is given, for the tests of one file. */
export function useBareSite(launch) {
  const serve = files({ "/": root });
  const site = {
    /** A tab with the package as `purrsist`, and `outcome(promise)`, which gives "ok" or the error's code. */
    async tab(profile) {
      const page = await openTab(profile, site.url);
      await page.evaluate(async () => {
        window.purrsist = await import("/pkg/dist/index.js");
        window.outcome = (call) =>
          call.then(
            () => "ok",
            ({ code }) => code,
          );
      });
      return page;
    },
  };
  before(async () => {
    site.server = await listen((request, response) =>
      request.url === "/"
        ? response.writeHead(200, { "content-type": "text/html" }).end(PAGE)
        : serve(request, response),
    );
    site.url = site.server.url;
    site.browser = await launch?.();
  });
  after(() => Promise.all([site.browser?.close(), site.server?.close()]));
  return site;
}

/** Every record of a user's database, as `[key, value]`, read with no help from the package. */
export async function storedEntries(page, user) {
  const entries = await page.evaluate(async (name) => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open(name));
    const records = database.transaction("records").objectStore("records");
    const [keys, values] = await Promise.all([result(records.getAllKeys()), result(records.getAll())]);
    database.close();
    const text = (bytes) => Array.from(new Uint8Array(bytes), (byte) => String.fromCodePoint(byte)).join("");
    return JSON.stringify(keys.map((key, index) => [text(key), text(values[index])]));
  }, `purrsist:${user}`);
  return JSON.parse(entries).map((entry) => entry.map((text) => Buffer.from(text, "latin1")));
}

/** Runs `program(purrsist)` in a worker of the page's own, where the engine and its IndexedDB are within reach. */
export function inOwnWorker(page, program) {
  return page.evaluate((source) => {
    const script = `import("${location.origin}/pkg/dist/index.js").then(${source}).then(postMessage, (e) => postMessage(String(e)))`;
    const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), { type: "module" });
    return new Promise((resolve) => worker.addEventListener("message", ({ data }) => resolve(data)));
  }, String(program));
}
