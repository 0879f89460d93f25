// The reader loses nothing: not the place, not a draft, not a note.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { needs, openTab } from "../support/browser.js";
import { startReading, withSentence, writeNote } from "../support/companion.js";
import { epub } from "../support/epub.js";
import {
  button,
  clickInBook,
  frameOf,
  openChapter,
  read,
  sees,
  TIDES,
  toLibrary,
  turned,
  until,
  visible,
} from "../support/pages.js";
import { PHONE, useReader } from "../support/reader.js";

const reader = useReader();

const turn = (page) => turned(page, () => page.keyboard.press("ArrowRight"));
const note = (page) => page.getByRole("textbox", { name: "Your note" });
const typeSizeIs = (page, size) =>
  until(async () => (await frameOf(page).evaluate(() => getComputedStyle(document.body).fontSize)) === size);

async function openTides(t, options) {
  const page = await reader.open(t, options);
  await read(page, "tides.epub", await epub(TIDES));
  await sees(page, "Harbour 1");
  return page;
}

async function reload(page) {
  // The place is written a moment after the page is seen.
  await sleep(300);
  await page.reload();
  await page.getByRole("progressbar", { name: "Read so far" }).waitFor();
}

test("a window that is left open does not take the place back", async (t) => {
  const idle = await openTides(t);
  await turn(idle);
  const page = await openTab(idle.context(), idle.url());
  await page.getByRole("progressbar", { name: "Read so far" }).waitFor();
  await openChapter(page, "Lighthouse");
  await sees(page, "Lighthouse 1");
  const place = await turn(page);
  await page.keyboard.press("+");
  await typeSizeIs(idle, "20px");
  await idle.setViewportSize({ width: 700, height: 600 });
  await reload(page);
  await sees(page, place[0]);
});

test("the same sentence is on the page after any change of type or screen, with reloads between", async (t) => {
  const page = await openTides(t, PHONE);
  for (let turns = 0; turns < 3; turns++) await turn(page);
  const place = await visible(page);
  const changes = [
    () => page.keyboard.press("+"),
    () => page.setViewportSize({ width: 844, height: 390 }),
    () => page.keyboard.press("+"),
    () => page.setViewportSize(PHONE.viewport),
    () => page.keyboard.press("-"),
    () => page.keyboard.press("-"),
  ];
  for (const change of changes) {
    await change();
    await reload(page);
    await sees(page, place[0]);
  }
  assert.deepEqual(await visible(page), place);
});

test("a note that is not saved outlives Escape, another tab, the library and a reload, until it is cancelled", async (t) => {
  const page = await startReading(t, reader);
  await withSentence(page, 2, "Note");
  await note(page).fill("Half a thought");
  await page.keyboard.press("Escape");
  await button(page, "Go on").click();
  assert.equal(await note(page).inputValue(), "Half a thought");
  await toLibrary(page);
  await page.getByRole("link", { name: /Quinces/ }).click();

  await button(page, "Talk to Quire").click();
  await page.getByLabel("Message to Quire").fill("Half a question");
  await page.getByRole("tab", { name: /Marks/ }).click();
  await note(page).press("End");
  await page.keyboard.type(", finished.");
  await button(page, "Save note").click();
  await page.getByRole("button", { name: /Maud Ferris kept.*Half a thought, finished\./ }).waitFor();

  await button(page, "Edit").click();
  await note(page).fill("An edit");
  await button(page, "Add a note on this page").click();
  await page.keyboard.type("On the page");
  await page.keyboard.press("Escape");
  await page.reload();
  await button(page, "Talk to Quire").click();
  assert.equal(await page.getByLabel("Message to Quire").inputValue(), "Half a question");
  await page.getByRole("tab", { name: /Marks/ }).click();
  await note(page).nth(1).waitFor();
  assert.deepEqual(await note(page).evaluateAll((all) => all.map(({ value }) => value)), ["On the page", "An edit"]);
  for (let forms = 0; forms < 2; forms++) await button(page, "Cancel").first().click();
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /An edit|On the page|Half a thought/);
});

test("a selection that is dragged out of a dialog leaves it open, and a click outside closes it", async (t) => {
  const page = await openTides(t);
  await button(page, "Appearance").click();
  await page.getByRole("heading", { name: "Appearance" }).hover();
  await page.mouse.down();
  await page.mouse.move(50, 400);
  await page.mouse.up();
  assert.ok(await page.getByRole("dialog").isVisible());
  await page.mouse.click(50, 400);
  await page.getByRole("dialog").waitFor({ state: "detached" });
});

test("a click on a passage opens its note, and the arrows turn the page once the cat is closed", async (t) => {
  const page = await openTides(t);
  await writeNote(page, 2, "Smells of tar.");
  await until(() => frameOf(page).evaluate(() => CSS.highlights.get("noted").size));
  const { x, y } = await frameOf(page).evaluate(() => {
    const [frame, [range]] = [frameElement.getBoundingClientRect(), CSS.highlights.get("noted")];
    const [box] = range.getClientRects();
    return { x: frame.left + box.left + 10, y: frame.top + box.top + 10 };
  });
  await clickInBook(page, /^Harbour 2\./);
  assert.equal(await page.getByRole("tablist").count(), 0);
  await page.mouse.click(x, y);
  await page.locator("button:focus", { hasText: "Smells of tar." }).waitFor();
  await button(page, "Close Quire").click();
  await page.locator(":focus[aria-label='Talk to Quire']").waitFor();
  const percent = () => page.locator(".reader-percent").getAttribute("aria-valuenow");
  await sleep(300);
  const before = await percent();
  await page.keyboard.press("ArrowRight");
  await until(async () => Number(await percent()) > before);
});

test(
  "on a phone a notice covers no text, the chat has room on its side, and large text hides no link",
  needs("devtools"),
  async (t) => {
    const page = await openTides(t, PHONE);
    const box = (selector) => page.locator(selector).boundingBox();
    await withSentence(page, 2, "Highlight");
    const [notice, pages] = [await box(".toast"), await box(".reader-pages")];
    assert.ok(notice.y >= pages.y + pages.height);

    await page.setViewportSize({ width: 844, height: 390 });
    await button(page, "Talk to Quire").click();
    assert.ok((await box(".chat-log")).height > 250);

    await page.setViewportSize({ width: 320, height: 640 });
    await button(page, "Close Quire").click();
    await toLibrary(page);
    await page.evaluate(() => (document.documentElement.style.fontSize = "200%"));
    for (const name of ["Library", "What I remember", "Settings"]) {
      await page.getByRole("link", { name, exact: true }).click();
      await page.getByRole("heading", { name, level: 1 }).waitFor();
      await until(() => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} fits`);
    }
  },
);
