// The package in a real browser, with IndexedDB and the real model, which the site hosts itself.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { newProfile, openTab, useSite } from "../support/browser.js";
import { fillerTexts } from "../support/filler.js";
import { factsFrom, scriptedLlm } from "../support/llm.js";
import { htmlFallback, listen } from "../support/server.js";
import { script } from "../support/setup.js";
import { PARAPHRASE, STATEMENT } from "../support/story.js";

const site = useSite();

function openInPage(page, options) {
  return page.evaluate(async (extra) => {
    window.progress = [];
    window.memory = await window.purrsist.openMemory({
      user: "alice",
      embedder: { url: "/model/" },
      onProgress: (event) => window.progress.push(event),
      ...extra,
    });
  }, options);
}

async function tab(profile, options, url = site.url) {
  const page = await openTab(profile, url);
  await openInPage(page, options);
  return page;
}

async function reload(page, options) {
  await page.reload();
  await openInPage(page, options);
}

const call = (page, method, ...args) => page.evaluate(([name, rest]) => window.memory[name](...rest), [method, args]);

const failure = (page, method, ...args) =>
  page.evaluate(
    ([name, rest]) =>
      window.memory[name](...rest).then(
        () => "no error",
        (error) => ({ typed: error instanceof window.purrsist.MemoryError, code: error.code, message: error.message }),
      ),
    [method, args],
  );

const found = async (page, ...args) => (await call(page, "search", ...args)).results.map((result) => result.text);

/** Every key and value in the origin's IndexedDB databases, as one text. */
const storedText = (page) =>
  page.evaluate(async () => {
    const result = (request) =>
      new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
      });
    const decode = (value) =>
      value instanceof ArrayBuffer || ArrayBuffer.isView(value)
        ? new TextDecoder().decode(value)
        : JSON.stringify(value);
    const parts = [];
    for (const { name } of await indexedDB.databases()) {
      const database = await result(indexedDB.open(name));
      for (const table of database.objectStoreNames) {
        const store = database.transaction(table).objectStore(table);
        parts.push(...(await Promise.all([result(store.getAllKeys()), result(store.getAll())])).flat().map(decode));
      }
      database.close();
    }
    return parts.join("\n");
  });

test("a message outlives a reload and is found by meaning; once deleted, it stays gone", async (t) => {
  const profile = await newProfile(t, site.browser);
  const origins = new Set();
  profile.on("request", (request) => origins.add(new URL(request.url()).origin));
  const page = await tab(profile);
  await call(
    page,
    "add",
    fillerTexts.map((content) => ({ role: "user", content })),
  );
  const { ids } = await call(page, "add", STATEMENT, { conversation: "home" });
  await call(page, "idle");

  await reload(page);
  assert.equal((await found(page, PARAPHRASE))[0], STATEMENT);
  assert.ok((await storedText(page)).includes(STATEMENT));
  await call(page, "delete", ids[0]);

  await reload(page);
  assert.equal(await call(page, "get", ids[0]), undefined);
  for (const query of [PARAPHRASE, STATEMENT]) assert.ok(!(await found(page, query)).includes(STATEMENT));
  assert.equal((await call(page, "stats")).messages, fillerTexts.length);
  assert.doesNotMatch(await storedText(page), /puppy|cushion/);
  assert.deepEqual([...origins], [site.url], "nothing is asked of any other host");
});

test("the model downloads once, with progress, and the engine runs in a worker", async (t) => {
  const downloads = () => site.server.paths.filter((path) => path.endsWith(".onnx")).length;
  const before = downloads();
  const page = await tab(await newProfile(t, site.browser));
  await call(page, "add", STATEMENT);
  await call(page, "idle");
  const progress = (await page.evaluate(() => window.progress)).filter(({ file }) => file?.endsWith(".onnx"));
  assert.ok(progress.length > 1);
  assert.equal(progress.at(-1).loaded, progress.at(-1).total);
  assert.ok(page.workers().length > 0);
  const onMainThread = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  assert.ok(!onMainThread.some((url) => url.endsWith(".wasm")), onMainThread.join());

  await reload(page);
  await call(page, "add", "A second message to embed.");
  await call(page, "idle");
  assert.equal(downloads() - before, 1);
  const { ON_DEMAND } = await script("size");
  const uncounted = site.server.paths.filter((path) => ON_DEMAND.test(path));
  assert.deepEqual(uncounted, [], "what the size budget leaves out is not fetched");
});

test("a reload before the vectors are made loses nothing, and the results are stable afterwards", async (t) => {
  const page = await tab(await newProfile(t, site.browser));
  await call(page, "add", STATEMENT, { conversation: "home" });
  await call(
    page,
    "add",
    fillerTexts.slice(0, 40).map((content) => ({ role: "user", content })),
  );
  const ask = async () => {
    await reload(page);
    await call(page, "idle");
    return call(page, "search", PARAPHRASE, { now: "2030-01-01T00:00:00Z" });
  };
  const first = await ask();
  assert.equal(first.results[0].text, STATEMENT);
  assert.deepEqual(await ask(), first);
});

test("two tabs that write at once keep every write, and each finds the other's", async (t) => {
  const profile = await newProfile(t, site.browser);
  const tabs = await Promise.all([tab(profile), tab(profile)]);
  await Promise.all(
    ["kayak", "canoe"].map((boat, side) =>
      tabs[side].evaluate(
        (name) => Promise.all(Array.from({ length: 15 }, (_, n) => window.memory.add(`Booked ${name} number ${n}`))),
        boat,
      ),
    ),
  );
  for (const page of tabs) assert.equal(new Set(await found(page, "booked", { limit: 50 })).size, 30);

  await call(tabs[0], "add", STATEMENT, { conversation: "home" });
  await Promise.all(tabs.map((page) => call(page, "idle")));
  assert.equal((await found(tabs[1], PARAPHRASE))[0], STATEMENT);
});

test("a page that is left in the middle of writing holds up no other, and goes on if it is shown again", async (t) => {
  let report;
  const reported = new Promise((resolve) => (report = resolve));
  const host = await listen((request, response) =>
    request.method === "POST" ? report(json(request).finally(() => response.end())) : site.files(request, response),
  );
  t.after(host.close);
  const page = await tab(await newProfile(t, site.browser), { embedder: false }, host.url);
  await page.evaluate(async () => {
    addEventListener("pagehide", ({ persisted }) => (localStorage.kept = persisted));
    // The driver loses a page that comes back from the browser's cache, so the page reports to the server.
    addEventListener("pageshow", async () => {
      const search = () => window.memory.search("sofa").then(({ results }) => results.map(({ text }) => text));
      const seen = await window.memory.add("Back again.").then(search).catch(String);
      await fetch("/", { method: "POST", body: JSON.stringify(seen) });
    });
    let written = 0;
    const write = () => window.memory.add("Again.").then(() => (localStorage.written = ++written));
    await write();
    for (let n = 0; n < 500; n++) write().catch(() => {});
  });

  await page.goto(`${host.url}/?next`);
  await openInPage(page, { embedder: false });
  await call(page, "add", STATEMENT);
  const { written, kept } = await page.evaluate(() => ({ ...localStorage }));
  assert.ok((await call(page, "stats")).messages > Number(written));

  if (kept !== "true") return t.diagnostic("this browser did not keep the page");
  await page.evaluate(() => void setTimeout(() => history.back()));
  assert.deepEqual(await reported, [STATEMENT]);
});

test("a model URL that answers with a web page is a clear error, keeps the text and caches nothing", async (t) => {
  let hostsModel = false;
  const host = await listen((request, response) =>
    (request.url.startsWith("/model/") && !hostsModel ? htmlFallback : site.files)(request, response),
  );
  t.after(host.close);
  const page = await tab(await newProfile(t, site.browser), {}, host.url);
  await call(page, "add", STATEMENT);

  const error = await failure(page, "idle");
  assert.deepEqual([error.typed, error.code], [true, "model_invalid"]);
  assert.match(error.message, /HTML|web page/);
  assert.ok((await call(page, "stats")).errors.some(({ code }) => code === "model_invalid"));
  assert.deepEqual(await found(page, "sofa"), [STATEMENT]);
  const cached = await page.evaluate(async () => {
    const entries = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return entries.flat().map((request) => request.url);
  });
  assert.deepEqual(cached, []);

  hostsModel = true;
  await reload(page);
  await call(page, "idle");
  assert.deepEqual(await found(page, PARAPHRASE), [STATEMENT]);
});

test("bad input reaches the page as a MemoryError", async (t) => {
  const page = await tab(await newProfile(t, site.browser), { embedder: false });
  for (const args of [
    ["forget", {}],
    ["forget", { conversation: undefined }],
    ["search", "Hi", { limt: 1 }],
  ]) {
    const { typed, code } = await failure(page, ...args);
    assert.deepEqual({ typed, code }, { typed: true, code: "invalid_argument" });
  }
});

test("deleteUser in one tab erases that user alone, and the other tab is told", async (t) => {
  const profile = await newProfile(t, site.browser);
  const alice = await tab(profile, { embedder: false });
  const bob = await tab(profile, { embedder: false, user: "bob" });
  await call(alice, "add", STATEMENT);
  await call(bob, "add", "Choir is on Thursday.");
  const users = async () => (await bob.evaluate(() => window.purrsist.listUsers())).toSorted();
  assert.deepEqual(await users(), ["alice", "bob"]);

  await bob.evaluate(() => window.purrsist.deleteUser("alice"));
  assert.equal((await failure(alice, "add", "The puppy again.")).code, "user_deleted");
  assert.deepEqual(await users(), ["bob"]);
  const stored = await storedText(bob);
  assert.match(stored, /Choir/);
  assert.doesNotMatch(stored, /puppy/);
});

test("a page extracts facts through an endpoint on another origin, with a key from a function", async (t) => {
  const llm = await scriptedLlm({ extract: factsFrom({ "I keep bees.": "The user keeps bees" }) });
  t.after(llm.close);
  const page = await openTab(await newProfile(t, site.browser), site.url);
  await page.evaluate(async (settings) => {
    const llm = { ...settings, apiKey: async () => "fresh-key" };
    window.memory = await window.purrsist.openMemory({ user: "alice", embedder: { url: "/model/" }, llm });
  }, llm.settings);
  await call(page, "add", "I keep bees.");
  await call(page, "flush");
  assert.deepEqual(await found(page, "bees", { kinds: ["fact"] }), ["The user keeps bees"]);
  assert.equal(llm.calls[0].authorization, "Bearer fresh-key");
});
