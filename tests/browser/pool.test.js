// The workers that embed a backlog, in a page that is not cross-origin isolated.
import assert from "node:assert/strict";
import { test } from "node:test";
import { backlog } from "../support/backlog.js";
import { layoutsOf, newProfile, openTab, useSite } from "../support/browser.js";
import { listen } from "../support/server.js";

const site = useSite();
const layouts = layoutsOf(site);

/** Runs first in the engine's worker, and tells the page of each vector and each end of the workers that it starts. */
function watchWorkers() {
  const channel = new BroadcastChannel("pool");
  self.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener(
        "message",
        ({ data }) => data.result instanceof Uint8Array && channel.postMessage(data.result.length),
      );
    }
    terminate() {
      super.terminate();
      channel.postMessage("ended");
    }
  };
}

for (const [layout, handle] of Object.entries(layouts)) {
  test(`${layout}, workers take the model from the cache, embed a backlog and end`, async (t) => {
    const plain = await listen(handle);
    const server = await listen(async (request, response) => {
      if (!/\/worker(-[\w-]+)?\.js$/.test(request.url)) return handle(request, response);
      const source = await (await fetch(plain.url + request.url)).text();
      response.writeHead(200, { "content-type": "text/javascript" }).end(`(${watchWorkers})();\n${source}`);
    });
    t.after(() => Promise.all([server.close(), plain.close()]));
    const page = await openTab(await newProfile(t, site.browser), server.url);
    await page.waitForFunction(() => window.purrsist);
    await page.evaluate(async () => {
      window.memory = await window.purrsist.openMemory({ embedder: { url: "/model/" }, embeddingWorkers: 1 });
      await window.memory.add("My kitten sleeps all day");
      await window.memory.idle();
    });
    await page.evaluate(() => {
      const channel = (window.channel = new BroadcastChannel("pool"));
      const heard = (is) =>
        new Promise((resolve) => channel.addEventListener("message", ({ data }) => is(data) && resolve(data)));
      // On a slow machine a pool may end and start again before its first vector.
      window.first = heard(Number.isInteger);
      window.ended = window.first.then(() => heard((data) => data === "ended"));
    });

    await page.evaluate((messages) => window.memory.add(messages, { conversation: "import" }), backlog(2000));
    assert.equal(await page.evaluate(() => window.first), 384 * 4);
    const { results, pending } = await page.evaluate(() => window.memory.search("drowsy cat"));
    assert.equal(results[0].text, "My kitten sleeps all day");
    assert.ok(pending > 0);

    await page.evaluate(() => window.memory.forget({ conversation: "import" }));
    await page.evaluate(() => window.ended);
    assert.equal(await page.evaluate(() => crossOriginIsolated), false);
    assert.equal(server.paths.filter((path) => path.endsWith(".onnx")).length, 1);
  });
}

test("in a worker of the app's own, a backlog starts no copy of the app's script", async (t) => {
  const script = `
    import { openMemory } from "/pkg/dist/index.js";
    addEventListener("message", async ({ data }) => {
      const memory = await openMemory({ storage: "memory", embedder: { url: "/model/" }, embeddingWorkers: 1 });
      await memory.add(data);
      memory.on("progress", ({ stage, done }) => stage === "index" && done > 0 && postMessage("embedding"));
    });`;
  const server = await listen((request, response) =>
    request.url === "/own.js"
      ? response.writeHead(200, { "content-type": "text/javascript", "cache-control": "no-store" }).end(script)
      : layouts["with no bundler"](request, response),
  );
  t.after(() => server.close());
  const page = await openTab(await newProfile(t, site.browser), server.url);
  await page.evaluate((messages) => {
    const worker = new Worker("/own.js", { type: "module" });
    worker.postMessage(messages);
    return new Promise((resolve) => worker.addEventListener("message", () => resolve()));
  }, backlog(2000));
  assert.equal(server.paths.filter((path) => path === "/own.js").length, 1);
});
