// A real browser, and a site whose page has the built package as `window.purrsist`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";
import { files, listen } from "./server.js";
import { chromiumPath, modelFolder, root, script, temporaryFolder } from "./setup.js";

export async function launchChromium({ chromiumFlags = ["--disable-gpu"] } = {}) {
  return chromium.launch({ executablePath: await chromiumPath(), args: ["--disable-quic", ...chromiumFlags] });
}

async function launchFirefox() {
  // From 1.65 on, Playwright sends a command that Firefox ESR 153 does not know.
  const { firefox } = await import("playwright-for-esr");
  return firefox.launch({ channel: "moz-firefox", executablePath: await (await script("firefox")).firefoxPath() });
}

const launchers = {
  chromium: launchChromium,
  firefox: launchFirefox,
  webkit: async () => (await import("./webkit.js")).launchWebKit(),
};

export const browserName = process.env.PURRSIST_TEST_BROWSER ?? "chromium";
export const launchBrowser = launchers[browserName];
if (!launchBrowser) throw new Error(`PURRSIST_TEST_BROWSER must be one of: ${Object.keys(launchers).join(", ")}.`);

/** What a test may need of a browser's driver, and the browsers whose driver has it. */
const MEANS = {
  devtools: ["Chromium's DevTools protocol", "chromium"],
  offline: ["a switch for the network", "chromium", "firefox"],
  colorScheme: ["a switch for the system's colour scheme", "chromium", "webkit"],
};

export const has = (means) => MEANS[means].includes(browserName);

/** A test's options, which skip it where the driver lacks the means. */
export const needs = (means) => ({ skip: !has(means) && `needs ${MEANS[means][0]}` });

/** Bundles the package as an app would, and returns the handler that serves it, with the model at /model/. */
export async function siteFiles(folder = "site") {
  const { build } = await import("vite");
  const outDir = temporaryFolder();
  await build({
    root: join(root, "tests/support", folder),
    configFile: false,
    logLevel: "warn",
    build: { outDir, emptyOutDir: true, minify: false },
  });
  return files({ "/model/": modelFolder, "/": outDir });
}

/** Notes in the browser's console that its driver reports as uncaught errors, even where the page handles the cause. */
const CONSOLE_NOTE = {
  firefox:
    /may not load data from|disallowed MIME type|^(downloadable font|XML Parsing Error|Content-Security-Policy|Cross-Origin Request)/,
  webkit: /due to access control checks/,
}[browserName];

/** A fresh browser profile for the test `t`. An uncaught error in one of its pages fails the test. */
export async function newProfile(t, browser, options) {
  const profile = await browser.newContext(options);
  profile.setDefaultTimeout(180_000);
  const errors = [];
  profile.on("weberror", (event) => CONSOLE_NOTE?.test(String(event.error())) || errors.push(event.error()));
  t.after(async () => {
    await profile.close();
    if (errors.length > 0) throw errors[0];
  });
  return profile;
}

export async function openTab(profile, url) {
  const page = await profile.newPage();
  await page.goto(url);
  return page;
}

/** The file that `action` downloads. Only Chromium's driver tells of one, so elsewhere it is read from its link. */
export async function downloaded(page, action) {
  if (browserName === "chromium") {
    const [download] = await Promise.all([page.waitForEvent("download"), action()]);
    return readFileSync(await download.path());
  }
  await page.evaluate(() => {
    const [{ createObjectURL }, blobs] = [URL, {}];
    URL.createObjectURL = (blob) => {
      const url = createObjectURL(blob);
      blobs[url] = blob;
      return url;
    };
    HTMLAnchorElement.prototype.click = function () {
      if (this.download) window.downloaded = blobs[this.href];
    };
  });
  await action();
  await page.waitForFunction(() => window.downloaded);
  return Buffer.from(await page.evaluate(async () => [...new Uint8Array(await window.downloaded.arrayBuffer())]));
}

/** Starts the browser and the site for the tests of one file. The fields are set by the time a test runs. */
export function useSite(folder) {
  const site = {};
  before(async () => {
    site.files = await siteFiles(folder);
    site.server = await listen(site.files);
    site.url = site.server.url;
    site.browser = await launchBrowser();
  });
  after(async () => {
    await site.browser?.close();
    await site.server?.close();
  });
  return site;
}

/** The handlers that serve the page of `useSite`, and the same page with the package's own files. */
export function layoutsOf(site) {
  const packageFiles = files({ "/model/": modelFolder, "/pkg/": join(root, "pkg") });
  const page = `<script type="module">window.purrsist = await import("/pkg/dist/index.js")</script>`;
  return {
    "under Vite": (request, response) => site.files(request, response),
    "with no bundler": (request, response) =>
      request.url === "/"
        ? response.writeHead(200, { "content-type": "text/html" }).end(page)
        : packageFiles(request, response),
  };
}
