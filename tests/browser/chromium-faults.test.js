// The faults that need Chromium's DevTools protocol, or its process.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { storedEntries, useBareSite } from "../support/bare-site.js";
import { launchChromium, newProfile } from "../support/browser.js";
import { until } from "../support/facts.js";
import { assertNothingLost, killCount, whatIsLeft, writeForEver } from "../support/kills.js";
import { chromiumPath, temporaryFolder } from "../support/setup.js";
import { seeded } from "../support/store-suite.js";

const site = useBareSite(launchChromium);
const KILLS = killCount(20);
const OPEN = "purrsist.openMemory({ user: 'ada', embedder: false })";

/** Starts a writer in a new tab, and resolves once it has had some calls acknowledged. */
async function startWriter(profile, name, told, calls) {
  const page = await site.tab(profile);
  page.on("console", (line) => /^(added|deleted) /.test(line.text()) && told.push(line.text()));
  await page.evaluate(`${OPEN}.then((memory) => void (${writeForEver})(memory, "${name}", console.log))`);
  await until(() => told.filter((line) => line.includes(` ${name}.`)).length >= calls);
  return page;
}

const check = async (profile, told) =>
  assertNothingLost(told, await (await site.tab(profile)).evaluate(`${OPEN}.then(${whatIsLeft})`));

test(`${KILLS} kills of the browser lose no acknowledged write`, { skip: process.platform === "win32" }, async (t) => {
  const [folder, executablePath, random, told] = [temporaryFolder(), await chromiumPath(), seeded(6), []];
  const launch = () => chromium.launchPersistentContext(folder, { executablePath, args: ["--disable-gpu"] });
  for (let kill = 0; kill < KILLS; kill++) {
    const profile = await launch();
    const closed = new Promise((resolve) => profile.on("close", resolve));
    try {
      const devtools = await profile.browser().newBrowserCDPSession();
      const { processInfo } = await devtools.send("SystemInfo.getProcessInfo");
      await startWriter(profile, `b${kill}`, told, 2 + random(12));
      await sleep(random(20));
      // The browser leads a group of processes, of which its storage service and its tabs are part.
      process.kill(-processInfo.find(({ type }) => type === "browser").id, "SIGKILL");
      await closed;
    } finally {
      await profile.close();
    }
  }
  const profile = await launch();
  const untold = await check(profile, told).finally(() => profile.close());
  t.diagnostic(`${told.length} calls were acknowledged, and ${untold} more landed as the browser died`);
});

test("a tab that crashes as it writes loses nothing, and does not hold the others up", async (t) => {
  const [profile, told] = [await newProfile(t, site.browser), []];
  const page = await startWriter(profile, "doomed", told, 6);
  const crashed = page.waitForEvent("crash");
  (await profile.newCDPSession(page)).send("Page.crash").catch(() => {});
  await crashed;
  await (await startWriter(profile, "next", told, 2)).close();
  await check(profile, told);
});

test("over its quota, a memory refuses an add, and still opens, reads and erases", async (t) => {
  const profile = await newProfile(t, site.browser);
  const page = await site.tab(profile);
  const devtools = await profile.newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: site.url, quotaSize: 300_000 });
  const { added, ...seen } = await page.evaluate(async () => {
    const { purrsist, outcome } = window;
    const reopen = () => purrsist.openMemory({ user: "ada", embedder: false });
    let memory = await reopen();
    await memory.add("The code is brindlewick.", { conversation: "private" });
    const noise = (words) => crypto.getRandomValues(new Uint32Array(words)).join("");
    let [count, refusal] = [0, undefined];
    // Smaller and smaller, until not even a word fits.
    for (const words of [4000, 400, 40, 1]) {
      while ((refusal = await outcome(memory.add(noise(words)))) === "ok") count++;
    }
    await memory.close();
    memory = window.memory = await reopen();
    const { messages: erased } = await memory.forget({ conversation: "private" });
    return { added: count, refusal, erased, kept: (await memory.stats()).messages };
  });
  assert.deepEqual(seen, { refusal: "storage_full", erased: 1, kept: added });
  assert.doesNotMatch((await storedEntries(page, "ada")).join(), /brindlewick/);
  await page.evaluate(() => window.purrsist.deleteUser("ada"));
  assert.deepEqual(await page.evaluate(() => window.purrsist.listUsers()), []);
});

test("a worker that is busy with a long call is not taken for dead", async (t) => {
  const page = await site.tab(await newProfile(t, site.browser));
  await page.evaluate(`${OPEN}.then((memory) => void (window.memory = memory))`);
  await page.waitForTimeout(1100);
  // The page's clock runs ten times as fast, and the next command blocks the worker for thirty of its seconds.
  await page.workers()[0].evaluate(() => {
    const { now } = Date;
    Date.now = () => {
      Date.now = now;
      for (const end = now() + 3000; now() < end;);
      return now();
    };
  });
  const outcome = await page.evaluate(() => {
    const { setInterval } = window;
    window.setInterval = (run, ms) => setInterval(run, ms / 10);
    return window.outcome(window.memory.list());
  });
  assert.equal(outcome, "ok");
});
