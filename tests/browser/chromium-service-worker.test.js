// A service worker, as an extension has one. It may not call `import()`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launchChromium, newProfile, openTab } from "../support/browser.js";
import { files, listen } from "../support/server.js";
import { root } from "../support/setup.js";

const script = (entry) => `
  import { openMemory } from "/pkg/dist/${entry}.js";
  addEventListener("message", async ({ ports: [port] }) => {
    try {
      const memory = await openMemory({ embedder: false });
      await memory.add("I keep bees");
      port.postMessage((await memory.search("bee")).results[0].text);
    } catch (error) {
      port.postMessage(error.message);
    }
  });`;

test("a service worker remembers through purrsist/inline, and the main entry says so", async (t) => {
  const serve = files({ "/": root });
  const site = await listen((request, response) => {
    const entry = /^\/(\w+)\/worker\.js$/.exec(request.url)?.[1];
    return entry ? response.setHeader("content-type", "text/javascript").end(script(entry)) : serve(request, response);
  });
  const browser = await launchChromium();
  const page = await openTab(await newProfile(t, browser), `${site.url}/package.json`);
  t.after(() => Promise.all([browser.close(), site.close()]));

  const answer = (entry) =>
    page.evaluate(async (url) => {
      const { installing } = await navigator.serviceWorker.register(url, { type: "module" });
      const { port1, port2 } = new MessageChannel();
      installing.postMessage("go", [port2]);
      port1.start();
      return new Promise((resolve) => port1.addEventListener("message", ({ data }) => resolve(data)));
    }, `/${entry}/worker.js`);
  assert.equal(await answer("inline"), "I keep bees");
  assert.match(await answer("index"), /import from "purrsist\/inline"/);
});
