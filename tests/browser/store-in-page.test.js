// The built package with no bundler: what stays on the page, and where the engine runs.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchBrowser, newProfile, openTab } from "../support/browser.js";
import { files, listen } from "../support/server.js";
import { root } from "../support/setup.js";
import { sealSegment } from "../support/store-segment.js";

const serve = files({ "/": root });
let browser, site;
before(async () => {
  site = await listen((request, response) => serve(request, response.setHeader("access-control-allow-origin", "*")));
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), site?.close()]));

const blankPage = async (t, path = "/package.json") => openTab(await newProfile(t, browser), site.url + path);

async function remember(url) {
  const { openMemory } = await import(url);
  const memory = await openMemory({ embedder: false });
  await memory.add("I keep bees");
  const [{ results }, { persisted }] = [await memory.search("bee"), await memory.stats()];
  await memory.close();
  return [results[0].text, typeof persisted];
}
const REMEMBERED = ["I keep bees", "boolean"];

test("an app's store, embedder, fetch, key and progress callback are called on the page", async (t) => {
  const page = await blankPage(t, "/tests/support/store-suite.js");
  const seen = await page.evaluate(async () => {
    const { openMemory, listUsers, MemoryStore } = await import("/pkg/dist/index.js");
    const [storage, stages, requests] = [new MemoryStore(), new Set(), []];
    const memory = await openMemory({
      storage,
      embedder: { id: "lengths", dimensions: 2, embed: (texts) => texts.map((text) => [1, text.length]) },
      llm: {
        provider: "openai",
        baseUrl: "relay",
        model: "any",
        apiKey: async () => "token",
        async fetch(url, { headers }) {
          requests.push([url, new Headers(headers).get("authorization")]);
          return Response.json({ choices: [{ message: { content: '{"facts":[]}' }, finish_reason: "stop" }] });
        },
      },
      onProgress: ({ stage }) => stages.add(stage),
    });
    await memory.add("I keep three hives of bees");
    await memory.flush();
    await memory.close();
    return [await listUsers({ storage }), await indexedDB.databases(), [...stages].toSorted(), requests];
  });
  const request = [`${site.url}/tests/support/relay/chat/completions`, "Bearer token"];
  assert.deepEqual(seen, [["default"], [], ["facts", "index"], [request]]);
  assert.equal(page.workers().length, 1);
});

test("imported from another origin, the package still starts its worker", async (t) => {
  const app = await listen(serve);
  t.after(app.close);
  const page = await openTab(await newProfile(t, browser), `${app.url}/package.json`);
  assert.deepEqual(await page.evaluate(remember, `${site.url}/pkg/dist/index.js`), REMEMBERED);
  assert.equal(page.workers().length, 1);
});

test("inside an app's own worker the engine runs in place", async (t) => {
  const page = await blankPage(t);
  const asked = site.paths.length;
  const source = `(${remember})("${site.url}/pkg/dist/index.js").then(postMessage, (e) => postMessage(e.message))`;
  const seen = await page.evaluate((script) => {
    const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), { type: "module" });
    return new Promise((resolve) => worker.addEventListener("message", ({ data }) => resolve(data)));
  }, source);
  assert.deepEqual(seen, REMEMBERED);
  assert.ok(!site.paths.slice(asked).includes("/pkg/dist/browser/worker.js"));
});

for (const [file, naming] of [
  ["worker.js", /Web Worker/],
  ["engine_bg.wasm", /WebAssembly/],
]) {
  test(`a site that lacks ${file} gets a clear error, and works once it is there`, async (t) => {
    let lacking = true;
    const app = await listen((request, response) =>
      lacking && request.url.endsWith(file) ? response.writeHead(404).end() : serve(request, response),
    );
    t.after(app.close);
    const page = await openTab(await newProfile(t, browser), `${app.url}/package.json`);
    await assert.rejects(page.evaluate(remember, "/pkg/dist/index.js"), naming);
    lacking = false;
    assert.deepEqual(await page.evaluate(remember, "/pkg/dist/index.js"), REMEMBERED);
  });
}

test("a full segment of vectors becomes a graph in a nested worker", async (t) => {
  const page = await blankPage(t);
  assert.equal(await page.evaluate(`import("/pkg/dist/index.js").then(${sealSegment})`), 1);
});

test("where the nested worker cannot start, idle resolves without a graph", async (t) => {
  const app = await listen((request, response) =>
    request.url.endsWith("graph-worker.js") ? response.writeHead(404).end() : serve(request, response),
  );
  t.after(app.close);
  const page = await openTab(await newProfile(t, browser), `${app.url}/package.json`);
  assert.equal(await page.evaluate(`import("/pkg/dist/index.js").then(${sealSegment})`), 0);
  assert.ok(app.paths.includes("/pkg/dist/browser/graph-worker.js"));
});
