// The reader in www/, as a visitor gets it: the production build, over HTTP, in a real browser.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { lock } from "proper-lockfile";
import { launchBrowser, newProfile, openTab } from "./browser.js";
import { files, listen } from "./server.js";
import { root } from "./setup.js";

const BUILDS = join(root, "node_modules/.cache/purrsist-reader");
const INPUTS = ["www", "pkg/dist", "pkg/wasm", "package-lock.json"];
/** Another test file may still be serving a build that is younger than this. */
const STALE_MS = 15 * 60_000;

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

function* stamps(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile()) yield `${path} ${stats.size} ${stats.mtimeMs}`;
  if (!stats?.isDirectory() || path === join(root, "www/dist")) return;
  for (const name of readdirSync(path).toSorted()) if (name !== "node_modules") yield* stamps(join(path, name));
}

/** The folder of the production build. Test files share it until a source changes. */
export async function readerBuild() {
  const sources = INPUTS.flatMap((input) => [...stamps(join(root, input))]).join("\n");
  const folder = join(BUILDS, createHash("sha256").update(sources).digest("hex").slice(0, 16));
  mkdirSync(BUILDS, { recursive: true });
  const release = await lock(BUILDS, { stale: 60_000, retries: { retries: 600, factor: 1, minTimeout: 250 } });
  try {
    if (existsSync(folder)) return folder;
    for (const old of readdirSync(BUILDS).map((name) => join(BUILDS, name))) {
      if (Date.now() - statSync(old).mtimeMs > STALE_MS) rmSync(old, { recursive: true });
    }
    const { build } = await import("vite");
    const outDir = `${folder}.partial`;
    await build({ root: join(root, "www"), logLevel: "error", build: { outDir, emptyOutDir: true } });
    renameSync(outDir, folder);
    return folder;
  } finally {
    await release();
  }
}

/** A host that lacks the model. The reader then searches by words, and a test is spared loading and running it. */
export const withoutModel = (handle) => (request, response) =>
  request.url.includes("/model/") ? response.writeHead(404).end() : handle(request, response);

/**
 * Starts the browser and the reader for the tests of one file. `browser`, `folder`, `files` (the handler that serves the
 * whole build), and the `server` and `url` of a host without the model are set by the time a test runs.
 */
export function useReader() {
  const reader = {
    /** Serves `handle` for the test `t`, and gives the reader's `url` there. */
    async host(t, handle = reader.files) {
      const server = await listen(handle);
      t.after(server.close);
      return { server, url: `${server.url}/reader/` };
    },
    /**
     * Opens the reader in a fresh profile, which `page.context()` gives. It has the `model` and the service worker
     * (`offline`) only if asked. It starts at `hash`, or at a whole `url`. Other options are those of `newContext`.
     */
    async open(t, { model = false, offline = false, hash = "", url, ...options } = {}) {
      const serviceWorkers = offline ? "allow" : "block";
      const profile = await newProfile(t, reader.browser, { ...DESKTOP, locale: "en-US", serviceWorkers, ...options });
      profile.setDefaultTimeout(60_000);
      return openTab(profile, url ?? (model ? await reader.host(t) : reader).url + hash);
    },
  };
  before(async () => {
    await Promise.all([
      readerBuild().then((folder) => (reader.folder = folder)),
      launchBrowser().then((browser) => (reader.browser = browser)),
    ]);
    // In a folder, so that an address that only works at a site's root fails here.
    reader.files = files({ "/reader/": reader.folder });
    reader.server = await listen(withoutModel(reader.files));
    reader.url = `${reader.server.url}/reader/`;
  });
  after(async () => {
    await reader.browser?.close();
    await reader.server?.close();
  });
  return reader;
}

/** axe's serious and critical findings, by all its rules or those of `runOnly`. A book's frames are its publisher's. */
export async function findings(page, runOnly) {
  // Through the debugger, which the page's Content-Security-Policy does not bind.
  if (!(await page.evaluate(() => "axe" in window))) {
    await page.evaluate(readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8"));
  }
  return page.evaluate(async (runOnly) => {
    const options = { iframes: false, preload: false, selectors: false, resultTypes: ["violations"], runOnly };
    const { violations } = await window.axe.run(options);
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id} at ${html}: ${failureSummary}`));
  }, runOnly);
}

/** Resolves when the service worker has stored the app and answers this page's requests. */
export async function offlineReady(page) {
  await page.evaluate(async () => {
    const workers = navigator.serviceWorker;
    if (!workers.controller) await new Promise((resolve) => workers.addEventListener("controllerchange", resolve));
  });
}
