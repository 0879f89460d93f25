// The reader in www/, as a visitor gets it: the production build, over HTTP, in Chromium.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { lock } from "proper-lockfile";
import { launchChromium, newProfile, openTab } from "./browser.js";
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

/**
 * Starts Chromium and the reader for the tests of one file. `url`, `server`, `browser`, `folder` and `files` (the
 * handler that serves the build) are set by the time a test runs.
 */
export function useReader() {
  const reader = {
    /**
     * Opens the reader in a fresh profile, which `page.context()` gives. The options are those of Playwright's
     * `newContext`, and `hash` or a whole `url` to start at.
     */
    async open(t, { hash = "", url = reader.url + hash, ...options } = {}) {
      const profile = await newProfile(t, reader.browser, { ...DESKTOP, ...options });
      profile.setDefaultTimeout(60_000);
      return openTab(profile, url);
    },
  };
  before(async () => {
    reader.folder = await readerBuild();
    // In a folder, so that an address that only works at a site's root fails here.
    reader.files = files({ "/reader/": reader.folder });
    reader.server = await listen(reader.files);
    reader.url = `${reader.server.url}/reader/`;
    reader.browser = await launchChromium();
  });
  after(async () => {
    await reader.browser?.close();
    await reader.server?.close();
  });
  return reader;
}

/** Resolves when the service worker has stored the app and answers this page's requests. */
export async function offlineReady(page) {
  await page.evaluate(async () => {
    const workers = navigator.serviceWorker;
    if (!workers.controller) await new Promise((resolve) => workers.addEventListener("controllerchange", resolve));
  });
}
