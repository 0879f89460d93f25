// Two Chromium profiles and a Node process share a memory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { storedEntries } from "../support/bare-site.js";
import { newProfile, openTab, useSite } from "../support/browser.js";
import { newUser } from "../support/devices.js";
import { until } from "../support/facts.js";
import { found, listed, realModel } from "../support/memory.js";
import { startWorker } from "../support/workerd.js";

const site = useSite();

async function tabOf(profile, options) {
  const page = await openTab(profile, site.url);
  await page.evaluate(async (given) => {
    window.memory = await window.purrsist.openMemory({ user: "alice", embedder: { url: "/model/" }, ...given });
  }, options);
  const call =
    (method) =>
    (...args) =>
      page.evaluate(([name, rest]) => window.memory[name](...rest), [method, args]);
  const methods = ["add", "delete", "list", "search", "idle", "stats"].map((method) => [method, call(method)]);
  return { page, setOffline: (offline) => profile.setOffline(offline), ...Object.fromEntries(methods) };
}

test("each goes offline in turn, and all end with the same records and results", async (t) => {
  const server = await startWorker({ vars: { PURRSIST_ALLOWED_ORIGINS: site.url } });
  const user = await newUser(t, server);
  const options = { key: user.key, sync: { url: server.url, token: user.token } };
  const profiles = [await newProfile(t, site.browser), await newProfile(t, site.browser)];
  const node = await user.device({ embedder: realModel });
  t.after(server.stop);
  node.setOffline = (offline) => (offline ? node.line.cut() : (node.line.offline = false));
  const devices = [await tabOf(profiles[0], options), await tabOf(profiles[1], options), node];
  const secondTab = await tabOf(profiles[0], options);
  await Promise.all([...devices, secondTab].map((device) => device.idle()));

  const expected = [];
  const allHave = async (some) => {
    for (const device of some) await until(async () => `${await listed(device)}` === `${expected}`);
  };
  for (const [n, away] of devices.entries()) {
    const present = devices.filter((device) => device !== away);
    await present[0].add({ id: `secret ${n}`, content: "My quagga is a secret" });
    await until(async () => (await listed(away)).includes("My quagga is a secret"));
    await away.setOffline(true);
    const news = ["I keep bees on the roof", "The ferry leaves at nine", "My sister lives in Porto"][n];
    await away.add(news);
    await until(async () => (await away.stats()).sync.state === "offline");
    assert.equal((await away.stats()).sync.unsent, 1);
    await present[1].delete(`secret ${n}`);
    await allHave(present);
    expected.push(news);
    await away.setOffline(false);
    await allHave([...devices, secondTab]);
  }
  for (const device of devices) {
    await device.idle();
    assert.deepEqual(await found(device, "Do I have any insects?", { limit: 1 }), [expected[0]]);
  }
  const entries = await storedEntries(secondTab.page, "alice");
  assert.ok(entries.length > 3 && entries.every((entry) => !/bees|ferry|minilm/i.test(Buffer.concat(entry))));
});
