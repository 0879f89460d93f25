// The reader as an installed app: with no network, on a slow line, and across an update.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "vite";
import { has, needs, openTab } from "../support/browser.js";
import { offlineReady, useReader, withoutModel } from "../support/reader.js";
import { search, showTab, storageSays } from "../support/remembered.js";
import { files, htmlFallback } from "../support/server.js";
import { root, temporaryFolder } from "../support/setup.js";

const reader = useReader();
const WEIGHTS = "model/onnx/model_quantized.onnx";

/** A host of the test's own, whose `handle` may be replaced. */
async function visit(t, handle = reader.files) {
  const host = { handle };
  const { server, url } = await reader.host(t, (request, response) => host.handle(request, response));
  return { host, server, url, page: await reader.open(t, { url: `${url}#/memory`, offline: true }) };
}

const noLine = (_request, response) => response.destroy();

const cached = (page) =>
  page.evaluate(async () => {
    const all = {};
    for (const name of await caches.keys()) all[name] = (await (await caches.open(name)).keys()).map(({ url }) => url);
    return all;
  });

async function remember(page, text) {
  await showTab(page, "Facts");
  await page.getByLabel("Something I should know").fill(text);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: text }).waitFor();
}

async function openStory(page, url) {
  await page.goto(url);
  await page
    .getByRole("link", { name: /The Green Pencil/ })
    .first()
    .click();
  await page.getByRole("button", { name: "Talk to Quire" }).click();
}

async function say(page, text) {
  await page.getByLabel("Message to Quire").fill(text);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Send" }).waitFor();
}

/** That reason is given only when the model has read both the question and the memory. */
async function recallByMeaning(page) {
  await search(page, "dog destroying furniture");
  const hit = page.getByRole("listitem").filter({ hasText: "Our puppy chewed" });
  await hit.getByText("Why number 1?").click();
  await hit.getByRole("listitem").getByText("Close in meaning").waitFor();
}

test("after one visit it opens, reads, remembers and recalls by meaning with no network", async (t) => {
  const { page, server, url } = await visit(t);
  await offlineReady(page);
  await storageSays(page, "Opens offline", "Yes");
  await storageSays(page, "Search by meaning", /^Ready/);

  const stored = Object.values(await cached(page)).flat();
  const assets = readdirSync(join(reader.folder, "assets"));
  assert.equal(assets.filter((name) => /^encoder.*\.wasm$/.test(name)).length, 2);
  for (const name of assets) assert.ok(stored.includes(`${url}assets/${name}`), `${name} is not stored`);
  assert.equal(stored.filter((address) => address.endsWith(WEIGHTS)).length, 1);
  assert.equal(server.paths.filter((path) => path.endsWith(WEIGHTS)).length, 1);

  const profile = page.context();
  await page.close();
  await server.close();
  if (has("offline")) await profile.setOffline(true);
  const later = await profile.newPage();
  await openStory(later, url);
  await say(later, "Our puppy chewed through two sofa cushions.");
  await later.getByText("I’ll remember that.").first().waitFor();

  await later.goto(`${url}index.html?from=launcher#/memory`);
  await recallByMeaning(later);
});

test(
  "it is usable while the model trickles in, and takes the download up again after the line drops",
  needs("offline"),
  async (t) => {
    const weights = readFileSync(join(reader.folder, WEIGHTS));
    let line;
    const { page, host, url } = await visit(t, (request, response) => {
      if (!request.url.endsWith(WEIGHTS)) return reader.files(request, response);
      line = response.writeHead(200, { "content-length": weights.length });
      line.write(weights.subarray(0, weights.length / 4));
    });
    await storageSays(page, "Search by meaning", /Downloading, 2\d%/);
    await storageSays(page, "Opens offline", "Yes");
    await openStory(page, `${url}#/`);
    await say(page, "Our puppy chewed through two sofa cushions.");
    await page.goto(`${url}#/memory`);
    await search(page, "cushions");
    await page.getByText("found by their words alone").waitFor();
    await page.getByRole("button", { name: "Our puppy chewed" }).waitFor();
    assert.equal(await page.getByText("Close in meaning").count(), 0);

    await page.context().setOffline(true);
    line.destroy();
    await storageSays(page, "Search by meaning", "has not arrived");
    host.handle = reader.files;
    await page.context().setOffline(false);
    await storageSays(page, "Search by meaning", /^Ready/);
    await recallByMeaning(page);
  },
);

test("Chromium finds its manifest and icons fit to install", needs("devtools"), async (t) => {
  const { page, url } = await visit(t, withoutModel(reader.files));
  const session = await page.context().newCDPSession(page);
  const { errors, data } = await session.send("Page.getAppManifest");
  assert.deepEqual(errors, []);
  const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
  // A test's profile is a private one, in which nothing can be installed.
  assert.deepEqual(
    installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"),
    [],
  );
  const { icons, display } = JSON.parse(data);
  assert.equal(display, "standalone");
  assert.deepEqual(
    icons.map(({ sizes }) => sizes),
    ["192x192", "512x512", "512x512"],
  );
  for (const { src, sizes } of icons) {
    const png = Buffer.from(await (await fetch(new URL(src, url))).arrayBuffer());
    assert.equal(`${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`, sizes);
  }
});

/** The host of a later version, whose heading differs. */
async function buildNext() {
  const outDir = temporaryFolder();
  const retitle = { name: "retitle", transform: (code) => code.replaceAll("What I remember", "What I now remember") };
  await build({
    root: join(root, "www"),
    logLevel: "error",
    plugins: [retitle],
    build: { outDir, emptyOutDir: true, copyPublicDir: false },
  });
  return files({ "/reader/": outDir });
}
let built;
const nextVersion = () => (built ??= buildNext());

const title = (tab) => tab.getByRole("heading", { level: 1 }).innerText();

const lookForUpdate = (page) =>
  page.evaluate(async () => {
    const { installing: worker } = await (await navigator.serviceWorker.ready).update();
    while (worker.state === "installing")
      await new Promise((resolve) => worker.addEventListener("statechange", resolve));
    return worker.state;
  });

const versions = async (page) => Object.keys(await cached(page)).filter((name) => name.startsWith("inglenook"));

async function oldVersionGoes(page, firstCache) {
  // Each load tidies up once, and the browser may still list a closed tab then.
  for (let loads = 0; firstCache in (await cached(page)); loads++) {
    assert.ok(loads < 30, "The old version stays.");
    await page.reload();
    await sleep(1000);
  }
  assert.equal((await versions(page)).length, 1);
}

test("an update is taken only whole and only when asked for, and keeps the memories", async (t) => {
  const next = await nextVersion();
  const { page, host, url } = await visit(t, withoutModel(reader.files));
  await offlineReady(page);
  await remember(page, "I like sea stories");
  const [[firstCache, firstFiles]] = Object.entries(await cached(page)).filter(([name]) =>
    name.startsWith("inglenook"),
  );

  // A release that is half uploaded, on a host that answers for a missing file with a page.
  host.handle = (request, response) =>
    (/assets\/index.*\.js$/.test(request.url) ? htmlFallback : next)(request, response);
  assert.equal(await lookForUpdate(page), "redundant");
  host.handle = next;
  assert.equal(await lookForUpdate(page), "installed");
  // A notice stays for as long as it is pointed at.
  await page.getByRole("button", { name: "Reload" }).hover();
  const other = await openTab(page.context(), `${url}#/memory`);
  assert.equal(await title(other), "What I remember");

  host.handle = noLine;
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Reload" }).click()]);
  assert.equal(await title(page), "What I now remember");
  await showTab(page, "Facts");
  await page.getByRole("button", { name: "I like sea stories" }).waitFor();
  assert.equal(await title(other), "What I remember");
  const script = firstFiles.find((address) => /assets\/index.*\.js$/.test(address));
  assert.ok(await other.evaluate(async (address) => (await fetch(address)).ok, script));

  await other.close();
  await oldVersionGoes(page, firstCache);
});

/** Each keeps the old service worker at work, and the browser then does not replace it. */
const BUSY_TABS = {
  "asks for one file after another": (tab) =>
    tab.evaluate(() => void setInterval(() => fetch("manifest.webmanifest").catch(() => {}), 4)),
  "waits for a file that does not come": (tab, requested) =>
    Promise.all([requested, tab.evaluate(() => void fetch("assets/slow").catch(() => {}))]),
};

for (const [what, keepBusy] of Object.entries(BUSY_TABS)) {
  test(`Reload loads the new version while another tab ${what}`, async (t) => {
    const next = await nextVersion();
    const { page, host, url } = await visit(t, withoutModel(reader.files));
    await offlineReady(page);
    const [firstCache] = await versions(page);
    const other = await openTab(page.context(), `${url}#/memory`);
    const requested = new Promise((resolve) => {
      host.handle = (request, response) => (request.url.endsWith("/slow") ? resolve() : next(request, response));
    });
    await page.bringToFront();
    assert.equal(await lookForUpdate(page), "installed");
    await page.getByRole("button", { name: "Reload" }).hover();
    await keepBusy(other, requested);

    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Reload" }).click()]);
    assert.equal(await title(page), "What I now remember");
    await remember(page, "I like sea stories");
    assert.equal(await page.getByRole("button", { name: "Reload" }).count(), 0);
    const later = await openTab(page.context(), `${url}#/memory`);
    assert.deepEqual([await title(later), await title(other)], ["What I now remember", "What I remember"]);

    await Promise.all([later.close(), other.close()]);
    await oldVersionGoes(page, firstCache);
    host.handle = noLine;
    await page.reload();
    assert.equal(await title(page), "What I now remember");
  });
}
