// `purrsist/react` in a real page, with React's development build and StrictMode, and on a server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { MemoryProvider, useSearch, useStatus } from "purrsist/react";
import { newProfile, openTab, useSite } from "../support/browser.js";

// StrictMode does nothing in a production build.
process.env.NODE_ENV = "development";
const site = useSite("react-site");

async function start(t, props, options) {
  const page = await openTab(await newProfile(t, site.browser), site.url);
  page.setDefaultTimeout(20_000);
  page.on("console", (message) => assert.notEqual(message.type(), "error", message.text()));
  const show = (...given) => page.evaluate((args) => window.show(...args), given);
  const until = (field, value) =>
    page.waitForFunction(([name, json]) => JSON.stringify(window.now?.[name]) === json, [field, JSON.stringify(value)]);
  await show(props, options);
  return { page, show, until };
}

test("one memory opens, the hooks follow it from here and from another tab, and unmounting closes it", async (t) => {
  const { page, show, until } = await start(t, { user: "ada" });
  await until("listed", []);
  await page.evaluate(() => window.now.memory.add(["I'm allergic to peanuts.", "The ferry leaves at nine."]));
  await until("needs", ["I'm allergic to peanuts."]);
  await show({ user: "ada", query: "ferry" });
  await until("found", ["The ferry leaves at nine."]);

  const other = await openTab(page.context(), site.url);
  await other.evaluate(async () => (await window.openMemory({ user: "ada", embedder: false })).add("A third"));
  await page.waitForFunction(() => window.now.list.hasMore && window.now.status.stats.messages === 3);
  await page.evaluate(() => window.now.list.loadMore());
  await page.waitForFunction(() => window.now.listed.length === 3 && !window.now.list.hasMore);

  assert.equal(await page.evaluate(() => window.opened.length), 1);
  assert.ok((await page.evaluate(() => window.renders.length)) < 100, "Options that are written inline cause no loop");
  await page.evaluate(() => window.unmount());
  assert.equal(await page.evaluate(() => window.opened[0].stats().catch(({ code }) => code)), "closed");
});

test("no render for one user has another user's data", async (t) => {
  const { page, show, until } = await start(t, { user: "ada", query: "secret" });
  await until("listed", []);
  await page.evaluate(() => window.now.memory.add("Ada's secret"));
  await until("found", ["Ada's secret"]);
  await show({ user: "bea", query: "secret" });
  await until("found", []);
  const renders = await page.evaluate(() => window.renders.filter(({ user }) => user === "bea"));
  assert.ok(renders.length > 1);
  assert.doesNotMatch(JSON.stringify(renders), /Ada/);
  await show({ user: "ada", query: "secret" });
  await until("found", ["Ada's secret"]);
});

test("a memory that does not open is an error of every hook", async (t) => {
  const { page } = await start(t, { user: "ada" }, { timeZone: "Nowhere" });
  await page.waitForFunction(() => window.now?.status.error);
  const seen = await page.evaluate(() => [
    window.now.status.ready,
    window.now.list.loading,
    window.now.list.error.code,
  ]);
  assert.deepEqual(seen, [false, false, "invalid_argument"]);
});

test("on a server nothing opens, and the hooks are loading", () => {
  const Probe = () => `${useStatus().ready} ${useSearch("tea").loading}`;
  const open = () => assert.fail("It opened on the server");
  assert.equal(
    renderToString(createElement(MemoryProvider, { open, options: {} }, createElement(Probe))),
    "false true",
  );
  assert.throws(() => renderToString(createElement(Probe)), /MemoryProvider/);
});
