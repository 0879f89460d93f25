// Real Chromium, and a site whose page has the built package as `window.purrsist`.
import { join } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";
import { files, listen } from "./server.js";
import { chromiumPath, modelFolder, root, temporaryFolder } from "./setup.js";

export async function launchChromium() {
  return chromium.launch({ executablePath: await chromiumPath(), args: ["--disable-gpu", "--disable-quic"] });
}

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

/** A fresh browser profile for the test `t`. An uncaught error in one of its pages fails the test. */
export async function newProfile(t, browser, options) {
  const profile = await browser.newContext(options);
  profile.setDefaultTimeout(180_000);
  const errors = [];
  profile.on("weberror", (event) => errors.push(event.error()));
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

/** Starts Chromium and the site for the tests of one file. The fields are set by the time a test runs. */
export function useSite(folder) {
  const site = {};
  before(async () => {
    site.files = await siteFiles(folder);
    site.server = await listen(site.files);
    site.url = site.server.url;
    site.browser = await launchChromium();
  });
  after(async () => {
    await site.browser?.close();
    await site.server?.close();
  });
  return site;
}
