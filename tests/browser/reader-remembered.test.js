// "What I remember", used as a reader would.
import assert from "node:assert/strict";
import { test } from "node:test";
import { downloaded, needs } from "../support/browser.js";
import { indexed, say, startChat, startReading } from "../support/companion.js";
import { clipping, plainChat, zipOf } from "../support/exports.js";
import { scriptedLlm } from "../support/llm.js";
import { button, read, titles, toLibrary } from "../support/pages.js";
import { useReader } from "../support/reader.js";
import {
  exportPast,
  importFile,
  importPast,
  PAST_SCRIPT,
  pastFile,
  rows,
  search,
  showTab,
  storageSays,
  UNREAD,
} from "../support/remembered.js";

const reader = useReader();

const open = (t, options) => reader.open(t, { hash: "#/memory", locale: "en-GB", timezoneId: "UTC", ...options });

async function withPast(t, options) {
  const page = await open(t, options);
  await importPast(page);
  return page;
}

const allText = (page) => page.locator(".inspector").textContent();
const question = (page) => page.getByRole("dialog", { name: /^Forget/ });

async function openFact(page, text) {
  await showTab(page, "Facts");
  await button(page, text).click();
  return page.getByRole("dialog", { name: "Fact", exact: true });
}

test("a search finds a memory in other words, says why, and never shows unread text", async (t) => {
  const page = await withPast(t, { model: true });
  await storageSays(page, "Search by meaning", /^Ready/);
  await search(page, "Which dog destroyed a book?");
  const first = rows(page).first().filter({ hasText: "The puppy chewed my copy at <b>this</b> very page." });
  await first.getByText("Why number 1?").click();
  assert.match(await first.getByRole("listitem").filter({ hasText: "Close in meaning" }).innerText(), /\d\.\d for/);

  await search(page, "Does the gardener poison the quince tree?");
  await rows(page).filter({ hasText: "A tree keeps" }).locator("summary").getByText("Has your words").waitFor();
  assert.doesNotMatch(await allText(page), /poisoned|Other signs/);

  await page.goto(`${page.url()}/${encodeURIComponent((await pastFile()).unreadId)}`);
  await page.getByText("lies further on than you have read").waitFor();
  assert.ok(!(await allText(page)).includes(UNREAD));
});

test("the timeline shows what replaced a fact and where it came from, and the change can be undone", async (t) => {
  const page = await withPast(t);
  await showTab(page, "Facts");
  const leeds = rows(page).last();
  assert.match(
    await leeds.filter({ hasText: "Leeds" }).innerText(),
    /1 Feb 2024\s+User lives in Leeds\s+Until 1 May 2025\. Replaced by User lives in Porto now\s+From I live in Leeds/,
  );
  assert.deepEqual(await rows(page).locator("time").allInnerTexts(), [
    "12 Jun 2025",
    "1 May 2025",
    "9 Mar 2024",
    "1 Feb 2024",
  ]);

  const dialog = await openFact(page, "User lives in Leeds");
  await button(dialog, "Undo: Replaced").click();
  await button(dialog, "Pin").waitFor();
  await page.keyboard.press("Escape");
  await leeds.getByText("Replaced by").waitFor({ state: "detached" });
  assert.equal(await rows(page).count(), 4);
});

test("a fact is edited, pinned and ended, and each step is undone", async (t) => {
  const page = await open(t);
  await showTab(page, "Facts");
  await page.getByLabel("Something I should know").fill("I like sea stories");
  await page.keyboard.press("Enter");
  const dialog = await openFact(page, "I like sea stories");

  await button(dialog, "Edit").click();
  await dialog.getByRole("textbox").fill("I like ghost stories");
  await button(dialog, "Save").click();
  await button(dialog, "Pin").click();
  await rows(page).filter({ hasText: "ghost stories" }).getByText("Pinned").waitFor();
  await button(dialog, "No longer true").click();
  await rows(page).getByText("Until").waitFor();

  await button(dialog, "Undo: Marked no longer true").click();
  await button(dialog, "Unpin").waitFor();
  await button(dialog, "Undo: Pinned").click();
  await button(dialog, "Pin").waitFor();
  await button(dialog, "Undo: Edited").click();
  await rows(page).filter({ hasText: "sea stories" }).waitFor();
  assert.doesNotMatch(await rows(page).innerText(), /ghost|Pinned|Until/);
});

test("an edited message is read again by the endpoint in settings, and its facts follow", async (t) => {
  const llm = await scriptedLlm({
    extract: (said) => (said.text.includes("Ghent") ? ["User lives in Ghent"] : PAST_SCRIPT.extract(said)),
  });
  t.after(llm.close);
  const page = await open(t);
  // Written just now, or the quiet time would be over and the edit would not wait for the button.
  await importPast(page, await exportPast());
  await page.evaluate((settings) => localStorage.setItem("inglenook.endpoint", JSON.stringify(settings)), llm.settings);
  await page.reload();
  await button(page, "I live in Porto now, by the river.").click();
  await button(page, "Edit").click();
  await page.getByRole("dialog").getByRole("textbox").fill("I live in Ghent.");
  await button(page, "Save").click();
  await button(page, "Undo: Edited").waitFor();
  await button(page, "Close").click();
  await showTab(page, "Facts");
  await button(page, "Do it now").click();
  await button(page, "User lives in Ghent").waitFor();
  assert.doesNotMatch(await page.getByRole("tabpanel").innerText(), /Porto/);
});

test("the graph is drawn, is told in words too, and centres on one name", async (t) => {
  const page = await withPast(t);
  await showTab(page, "Connections");
  const picture = page.getByRole("img", { name: /A map of 6 names and 5 connections/ });
  await picture.waitFor();
  assert.deepEqual((await rows(page).allInnerTexts()).map((text) => text.trim()).toSorted(), [
    "Margo → husband → Tobias",
    "Margo → keeps → bees",
    "Tobias → works at → Halvorsen",
    "You → lives in → Porto",
    "You → sister → Margo",
  ]);
  await picture.locator("g", { hasText: "Halvorsen" }).locator("circle").click();
  await button(page, "Margo → keeps → bees").waitFor({ state: "detached" });
  assert.equal(await page.getByLabel("Centre on").inputValue(), "Halvorsen");
  await button(page, "Tobias → works at → Halvorsen").click();
  await page.getByRole("dialog").getByText("Margo's husband Tobias works at Halvorsen", { exact: true }).waitFor();
});

test("forgetting one thing asks first, and takes its fact with it", async (t) => {
  const page = await withPast(t);
  await showTab(page, "Memories");
  const said = button(page, "Margo's husband Tobias works at Halvorsen.");
  await said.click();
  await button(page, "Forget").click();
  await question(page).waitFor();
  await page.keyboard.press("Enter");
  await question(page).waitFor({ state: "detached" });
  await button(page, "Close").click();
  await storageSays(page, "Memory", "6 memories, 3 facts");

  await showTab(page, "Memories");
  await said.click();
  await button(page, "Forget").click();
  await button(question(page), "Forget").click();
  await storageSays(page, "Memory", "5 memories, 2 facts");
  await showTab(page, "Facts");
  await button(page, "User lives in Porto now").first().waitFor();
  assert.doesNotMatch(await page.getByRole("tabpanel").innerText(), /Halvorsen/);
});

test("forgetting a book leaves the other book's memories, and an export then lacks it", async (t) => {
  const page = await withPast(t);
  await button(page, "Forget A Year of Salt").click();
  await button(question(page), "Forget").click();
  await button(page, "Forget A Year of Salt").waitFor({ state: "detached" });
  const file = await downloaded(page, () => button(page, "Export").click());
  assert.doesNotMatch(file.toString(), /Porto|puppy|Halvorsen/);

  const elsewhere = await open(t);
  await importFile(elsewhere, Buffer.from("A shopping list\n"));
  await elsewhere.getByRole("alert").getByText("could not be imported").waitFor();
  await importFile(elsewhere, file);
  await elsewhere.getByText(/^Imported [1-9]/).waitFor();
  await storageSays(elsewhere, "Memory", "3 memories");
  await importFile(elsewhere, file);
  await elsewhere.getByText(/^Imported 0 records\. Skipped [1-9]/).waitFor();
});

test(
  "the storage card gives the space used, and the browser's answer when asked to keep it",
  needs("devtools"),
  async (t) => {
    const page = await withPast(t);
    await storageSays(page, "With books, app and model", /[1-9].* [kM]B of .*B allowed/);
    await button(page, "Ask it to keep my memories").click();
    await page.getByText("The browser said no").waitFor();

    const session = await page.context().newCDPSession(page);
    const { browserContextId } = (await session.send("Target.getTargetInfo")).targetInfo;
    const browser = await reader.browser.newBrowserCDPSession();
    await browser.send("Browser.grantPermissions", { browserContextId, permissions: ["durableStorage"] });
    await page.getByText("has promised to keep all this").waitFor();
    assert.equal(await page.evaluate(() => navigator.storage.persisted()), true);
  },
);

test("the keyboard alone reaches a fact, pins it and comes back to where it was", async (t) => {
  const page = await withPast(t);
  const focused = () => page.evaluate(() => document.activeElement.shadowRoot.activeElement.textContent);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.getByRole("tab", { name: "Storage" }).focus();
  await press("ArrowRight", "ArrowRight");
  await rows(page).first().getByRole("button", { name: "Halvorsen" }).first().waitFor();
  await press("Tab", "Tab", "Tab", "Enter");
  await button(page, "Pin").waitFor();
  await press("Tab", "Tab", "Enter");
  await button(page, "Unpin").waitFor();
  assert.equal(await focused(), "Unpin");
  await press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal(await focused(), "Margo's husband Tobias works at Halvorsen");
});

test("a ChatGPT zip and Kindle's clippings are imported with a report, and a long import can be stopped", async (t) => {
  const page = await open(t);
  const zip = await zipOf({
    "conversations.json": JSON.stringify([plainChat("boats", ["I row a skiff", "Nice", ""])]),
  });
  await importFile(page, Buffer.from(zip));
  await page.getByText("Imported 2 records. Skipped 1.").waitFor();
  await page.getByRole("list", { name: "What was skipped" }).getByText("a picture or a bookmark: 1").waitFor();
  const heading = "Your Highlight at location 4-5 | Added on Friday, 6 March 2026 18:30:00";
  await importFile(page, Buffer.from(clipping("Tides (A. Marsh)", heading, "The sea keeps no diary.")));
  await button(page, "Forget Tides").waitFor();

  await importFile(page, Buffer.from('{"role":"user","content":"And again"}\n'.repeat(200_000)));
  await page.getByRole("progressbar", { name: "Importing" }).waitFor();
  await button(page, "Stop importing").click();
  await page.getByText(/^Stopped\./).waitFor();
  await search(page, "skiff");
  await rows(page).filter({ hasText: "I row a skiff" }).waitFor();
});

const toMemory = async (page) => {
  await toLibrary(page);
  await page.getByRole("link", { name: "What I remember" }).click();
};

for (const way of ["forgetting", "editing"]) {
  test(`${way} a message offers to erase the cat's reply that repeats it, and the old words with it`, async (t) => {
    const chat = await startChat(t, { reply: () => "Thornbury, of all places." });
    const page = await startReading(t, reader, { chat });
    await say(page, "I was arrested in Thornbury.");
    await toMemory(page);
    await button(page, "I was arrested in Thornbury.").click();
    if (way === "editing") {
      await button(page, "Edit").click();
      await page.getByLabel("Text", { exact: true }).fill("I once had a bad day.");
      await page.getByLabel("Erase the old words").check();
    }
    await button(page, way === "editing" ? "Save" : "Forget").click();
    await question(page)
      .getByLabel(/Quire said.*of all places/)
      .check();
    await button(question(page), "Forget").click();
    await page.getByText("Forgotten.", { exact: true }).waitFor();
    await page.keyboard.press("Escape");
    await showTab(page, "Storage");
    const stored = String(await downloaded(page, () => button(page, "Export").click()));
    assert.doesNotMatch(stored, /Thornbury/);
    assert.equal(stored.includes("a bad day"), way === "editing");
  });
}

test("an import goes on behind other screens, names its own speaker, and can be forgotten in part or whole", async (t) => {
  const page = await open(t);
  const chats = [plainChat("boats", ["I row a skiff", "Nice boat"]), plainChat("bees", ["I keep bees", "Lovely"])];
  await importFile(page, Buffer.from(JSON.stringify(chats)));
  await toLibrary(page);
  await page.getByRole("link", { name: "What I remember" }).click();
  await page.getByText("Imported 4 records.").waitFor();
  await showTab(page, "Memories");
  await rows(page).filter({ hasText: "Nice boat" }).getByText("ChatGPT said").waitFor();

  await showTab(page, "Conversations");
  await rows(page).getByRole("button", { name: /boats/ }).click();
  await button(page, "Forget this conversation").click();
  await button(question(page), "Forget").click();
  await storageSays(page, "Memory", "2 memories");
  await button(page, "Forget ChatGPT").click();
  await button(question(page), "Forget").click();
  await storageSays(page, "Memory", "0 memories");
});

test("a search shows more on demand, and a book with no marks can be forgotten", async (t) => {
  const page = await open(t, { hash: "" });
  await read(page, "Reeds.txt", Buffer.from("The reeds bent in the wind."));
  await indexed(page);
  await toMemory(page);
  const sightings = Array.from({ length: 25 }, (_, n) => ({ role: "user", content: `Saw a heron at post ${n}.` }));
  await importFile(page, Buffer.from(JSON.stringify(sightings)));
  await button(page, "Forget Reeds").click();
  await button(question(page), "Forget").click();
  await button(page, "Forget Reeds").waitFor({ state: "detached" });

  await search(page, "heron");
  await rows(page).nth(9).waitFor();
  assert.equal(await rows(page).count(), 10);
  await button(page, "Show more").click();
  await rows(page).nth(24).waitFor();
});

test("clippings that are dropped anywhere on the screen are imported, and do not become a book", async (t) => {
  const page = await open(t);
  await showTab(page, "Storage");
  const heading = "Your Highlight at location 4-5 | Added on Friday, 6 March 2026 18:30:00";
  for (const [title, target] of [
    ["Tides", page.getByRole("tabpanel")],
    ["Salt", page.getByRole("heading", { level: 1 })],
  ]) {
    const dataTransfer = await page.evaluateHandle(
      (text) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], "My Clippings.txt"));
        return transfer;
      },
      clipping(`${title} (A. Marsh)`, heading, "The sea keeps no diary."),
    );
    await target.dispatchEvent("dragenter", { dataTransfer });
    assert.equal(await page.locator(".drop-zone").count(), 0);
    await target.dispatchEvent("drop", { dataTransfer });
    await button(page, `Forget ${title}`).waitFor();
  }
  await toLibrary(page);
  await page.getByRole("link", { name: /The Green Pencil/ }).waitFor();
  assert.deepEqual(await titles(page), ["The Green Pencil"]);
});

test("an export is named for the local day", needs("devtools"), async (t) => {
  const page = await open(t, { timezoneId: "Pacific/Auckland" });
  await page.clock.setFixedTime("2026-03-01T20:00:00Z");
  await showTab(page, "Storage");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export").click()]);
  assert.match(download.suggestedFilename(), /2026-03-02/);
});
