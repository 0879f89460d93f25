// The workers that embed a backlog, in a page that is not cross-origin isolated.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { backlog } from "../support/backlog.js";
import { newProfile, openTab, useSite } from "../support/browser.js";
import { files, listen } from "../support/server.js";
import { modelFolder, root } from "../support/setup.js";

const site = useSite();
const packageFiles = files({ "/model/": modelFolder, "/pkg/": join(root, "pkg") });
const PAGE = `<script type="module">window.purrsist = await import("/pkg/dist/index.js")</script>`;

const layouts = {
  "under Vite": (request, response) => site.files(request, response),
  "with no bundler": (request, response) =>
    request.url === "/"
      ? response.writeHead(200, { "content-type": "text/html" }).end(PAGE)
      : packageFiles(request, response),
};

for (const [layout, handle] of Object.entries(layouts)) {
  test(`${layout}, workers take the model from the cache, embed a backlog and end`, async (t) => {
    const server = await listen(handle);
    t.after(() => server.close());
    const page = await openTab(await newProfile(t, site.browser), server.url);
    await page.waitForFunction(() => window.purrsist);
    const first = page.waitForEvent("worker");
    await page.evaluate(async () => {
      window.memory = await window.purrsist.openMemory({ embedder: { url: "/model/" }, embeddingWorkers: 1 });
      await window.memory.add("My kitten sleeps all day");
      await window.memory.idle();
    });
    // Watches the workers that the page's worker starts.
    const engine = await first;
    await engine.evaluate(() => {
      self.embedded = new Promise((embedded, failed) => {
        self.ended = new Promise((ended) => {
          self.Worker = class extends Worker {
            constructor(...args) {
              super(...args);
              this.addEventListener("message", ({ data }) => data.result && embedded(data.result.length));
            }
            terminate() {
              super.terminate();
              failed(new Error("A worker ended before it gave a vector"));
              ended();
            }
          };
        });
      });
    });

    await page.evaluate((messages) => window.memory.add(messages, { conversation: "import" }), backlog(2000));
    assert.equal(await engine.evaluate(() => self.embedded), 384 * 4);
    const { results, pending } = await page.evaluate(() => window.memory.search("drowsy cat"));
    assert.equal(results[0].text, "My kitten sleeps all day");
    assert.ok(pending > 0);

    await page.evaluate(() => window.memory.forget({ conversation: "import" }));
    await engine.evaluate(() => self.ended);
    assert.equal(await page.evaluate(() => crossOriginIsolated), false);
    assert.equal(server.paths.filter((path) => path.endsWith(".onnx")).length, 1);
  });
}
