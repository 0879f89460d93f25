// The inspector as `purrsist ui` serves it. reader-remembered.test.js has its facts, graph and edits on a local memory.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { generateKey } from "purrsist";
import { signToken } from "purrsist/token";
import { downloaded, launchBrowser, newProfile, openTab } from "../support/browser.js";
import { CLI, workplace } from "../support/cli.js";
import { plainChat } from "../support/exports.js";
import { listed } from "../support/memory.js";
import { findings, PHONE } from "../support/reader.js";
import { importFile, rows, search, showTab } from "../support/remembered.js";
import { startServer } from "../support/workerd.js";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser?.close());

const button = (within, name) => within.getByRole("button", { name, exact: true });
const question = (page) => page.getByRole("dialog", { name: /^Forget/ });

async function serve(t, variables) {
  const here = workplace(variables);
  await here.app(async (memory) => {
    await memory.add("I'm allergic to peanuts.", { conversation: "food" });
    const gate = ["The gate code is quillfrond77.", { role: "assistant", content: "Noted: <b>quillfrond77</b>." }];
    await memory.add(gate, { conversation: "gate" });
    await memory.remember("The shop deploys on Fridays", { scope: "shop" });
  });
  const child = spawn(process.execPath, [CLI, "ui", "--quiet"], { cwd: here.folder, env: here.env });
  const ended = once(child, "exit");
  t.after(() => (child.kill(), ended));
  const [url] = await once(createInterface(child.stdout), "line");
  return { here, url };
}

async function visit(t, options, variables) {
  const served = await serve(t, variables);
  const profile = await newProfile(t, browser, { locale: "en-GB", ...options });
  profile.setDefaultTimeout(30_000);
  return { ...served, page: await openTab(profile, served.url) };
}

test("without the key, or from another site or name, nothing of the memory can be reached", async (t) => {
  const { origin, hash, hostname } = new URL((await serve(t)).url);
  assert.equal(hostname, "127.0.0.1");
  async function status(path, headers, method = "POST") {
    const [response] = await once(
      request(origin, { path, method, headers }).end(method === "POST" ? "{}" : ""),
      "response",
    );
    return response.resume().statusCode;
  }
  const authorization = `Bearer ${hash.slice(1)}`;
  assert.equal(await status("/purrsist/v1/list", { authorization }), 200);
  assert.equal(await status("/purrsist/v1/list", {}), 401);
  assert.equal(await status("/purrsist/v1/clear", { authorization: "Bearer guess" }), 401);
  assert.equal(await status("/purrsist/v1/list", { authorization, origin: "http://127.0.0.1:1" }), 403);
  assert.equal(await status("/purrsist/v1/list", { authorization, host: "rebound.example" }), 403);
  assert.equal(await status("/purrsist/v1/destroy", { authorization }), 404);
  for (const path of ["/dist/../../package.json", "/dist/%2e%2e/%2e%2e/package.json", "/src/index.ts"]) {
    assert.ok((await status(path, {}, "GET")) >= 400, path);
  }
});

test("it shows every scope, follows another process, and outlives a reload with the key out of sight", async (t) => {
  const { page, here } = await visit(t);
  await rows(page).filter({ hasText: "deploys on Fridays" }).getByText("shop", { exact: true }).waitFor();
  await page.getByText("Noted: <b>quillfrond77</b>.").waitFor();
  assert.equal(new URL(page.url()).hash, "");
  await page.reload();
  await rows(page).first().waitFor();
  await here.app((memory) => memory.add(Array.from({ length: 25 }, (_, n) => `Ferry number ${n} is late`)));
  await page.getByText("Ferry number 24").waitFor();
  await search(page, "ferry");
  await page.getByText("Why number 10?").waitFor();
  await button(page, "Show more").click();
  await page.getByText("Why number 25?").waitFor();

  await page.evaluate(() => document.querySelector("purrsist-inspector").setAttribute("scope", "other"));
  await showTab(page, "Facts");
  await page.getByText("No facts yet").waitFor();
});

test("the context that it shows is the one that a turn gets, and a dismissed need leaves it", async (t) => {
  const { page, here } = await visit(t);
  const turn = "When does the shop deploy?";
  await showTab(page, "Context");
  await page.getByLabel("If you said").fill(turn);
  await page.getByLabel("Scope").fill("shop");
  const shown = page.locator("pre", { hasText: "Fridays" });
  assert.equal(await shown.textContent(), (await here.app((memory) => memory.context(turn, { scope: "shop" }))).text);
  assert.match(await shown.textContent(), /peanuts/);

  await showTab(page, "Profile");
  await button(page, "Dismiss: I'm allergic to peanuts.").click();
  await page.getByText("peanuts").waitFor({ state: "detached" });
  await showTab(page, "Context");
  assert.doesNotMatch(await shown.textContent(), /peanuts/);
  await showTab(page, "Profile");
  await page.getByLabel("Show dismissed entries").check();
  await button(page, "Restore: I'm allergic to peanuts.").waitFor();
});

for (const way of ["forgetting", "editing"]) {
  test(`${way} a message offers to erase the reply that repeats it, and then no record has the words`, async (t) => {
    const { page, here } = await visit(t);
    await button(page, "The gate code is quillfrond77.").click();
    if (way === "editing") {
      await button(page, "Edit").click();
      await page.getByLabel("Text", { exact: true }).fill("The gate has a code.");
      await page.getByLabel("Erase the old words").check();
    }
    await button(page, way === "editing" ? "Save" : "Forget").click();
    await question(page).getByText("This erases 1 message and 0 facts.").waitFor();
    await question(page).getByLabel(/Noted/).check();
    await button(question(page), "Forget").click();
    await page.getByText("Forgotten.", { exact: true }).waitFor();
    const stored = await here.app((memory) => new Response(memory.export()).text());
    assert.doesNotMatch(stored, /quillfrond/);
    assert.equal(stored.includes("The gate has a code."), way === "editing");
  });
}

test("an edit outlives Escape, another view, and a selection that is dragged out of the dialog", async (t) => {
  const { page } = await visit(t);
  await button(page, "I'm allergic to peanuts.").click();
  await button(page, "Edit").click();
  const field = page.getByLabel("Text", { exact: true });
  await field.fill("Half a thought");
  await field.hover();
  await page.mouse.down();
  await page.mouse.move(2, 2);
  await page.mouse.up();
  await field.press("Escape");
  await showTab(page, "Facts");
  await showTab(page, "Memories");
  await button(page, "I'm allergic to peanuts.").click();
  assert.equal(await field.inputValue(), "Half a thought");
});

test("an import goes on behind another view, names its speaker, and can be forgotten in part or whole", async (t) => {
  const { page, here } = await visit(t);
  const chats = [plainChat("boats", ["I row a skiff", "Nice boat"]), plainChat("bees", ["I keep bees", "Lovely"])];
  await importFile(page, Buffer.from(JSON.stringify(chats)));
  await showTab(page, "Memories");
  await rows(page).filter({ hasText: "Nice boat" }).getByText("ChatGPT said").waitFor();

  await showTab(page, "Conversations");
  await rows(page).getByRole("button", { name: /boats/ }).click();
  await page.getByText("I row a skiff").waitFor();
  await button(page, "Forget this conversation").click();
  await question(page).getByText("This erases 2 messages").waitFor();
  await button(question(page), "Forget").click();
  await page.getByText("3 conversations").waitFor();

  await showTab(page, "Storage");
  await page.getByText("Imported 4 records.").waitFor();
  assert.match(String(await downloaded(page, () => button(page, "Export").click())), /I keep bees/);
  await button(page, "Forget ChatGPT").click();
  await button(question(page), "Forget").click();
  await button(page, "Forget ChatGPT").waitFor({ state: "detached" });
  assert.equal((await here.app(listed)).length, 3);
});

test("it tells the state of sync", async (t) => {
  const relay = await startServer();
  t.after(relay.stop);
  const token = await signToken({ secret: relay.secret, user: "ada" });
  const variables = { PURRSIST_KEY: await generateKey(), PURRSIST_SYNC_URL: relay.url, PURRSIST_SYNC_TOKEN: token };
  const { page } = await visit(t, {}, variables);
  await showTab(page, "Storage");
  await page.getByText("Up to date.", { exact: true }).waitFor();
  await relay.stop();
  await showTab(page, "Facts");
  await page.getByLabel("Something I should know").fill("I like tea");
  await page.keyboard.press("Enter");
  await showTab(page, "Storage");
  await page.getByText(/^Offline.*[1-9] changes? still to send/).waitFor();
});

test("on a phone, in the dark and in Chinese, every view fits and passes axe", async (t) => {
  const { page } = await visit(t, { ...PHONE, locale: "zh-TW", colorScheme: "dark" });
  await page.getByRole("tab", { name: "記憶" }).focus();
  for (let view = 0; view < 7; view++) {
    await page.getByText("尋找中…").waitFor({ state: "detached" });
    assert.deepEqual(await findings(page), []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await page.keyboard.press("ArrowRight");
  }
});
