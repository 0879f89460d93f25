// A library that the released reader made, taken over by today's through the service worker's update.
// PURRSIST_RELEASED_READER names the folder www/dist of a built checkout of the release.
import assert from "node:assert/strict";
import { test } from "node:test";
import { downloaded } from "../support/browser.js";
import { fillSettings, indexed, say, startChat, withSentence, writeNote } from "../support/companion.js";
import { OLDER_ENCODINGS } from "../support/encodings.js";
import { epub } from "../support/epub.js";
import {
  button,
  frameOf,
  openChapter,
  read,
  sees,
  TIDES,
  titles,
  toLibrary,
  turned,
  until,
  visible,
} from "../support/pages.js";
import { offlineReady, useReader } from "../support/reader.js";
import { showTab } from "../support/remembered.js";
import { files } from "../support/server.js";

const reader = useReader();
const RELEASED = process.env.PURRSIST_RELEASED_READER;

/** Today's rules would find chapters in it, and the release's find none. */
const SALT = [
  "Salt",
  ...["One", "Two", "Three"].flatMap((chapter) => [
    `Chapter ${chapter}`,
    ...Array.from({ length: 30 }, (_, n) => `${chapter} ${n}. ${"The pans dried in the sun. ".repeat(6)}`),
  ]),
].join("\n\n");

const marked = (page) => until(() => frameOf(page).evaluate(() => [...CSS.highlights.get("mark")].join()));
const openBook = (page, name) => page.getByRole("link", { name }).click();

test(
  "books, places, marks, chats and settings are there after the update",
  { skip: !RELEASED && "no released build" },
  async (t) => {
    const chat = await startChat(t);
    let handle = files({ "/reader/": RELEASED });
    const { url } = await reader.host(t, (request, response) => handle(request, response));
    const page = await reader.open(t, { url, offline: true });
    await offlineReady(page);
    await fillSettings(page, chat.settings);
    await button(page, "Save").click();
    await toLibrary(page);

    const before = new Map();
    for (const [name, bytes] of [
      ["Tides", await epub(TIDES)],
      ["Salt", Buffer.from(SALT)],
    ]) {
      await read(page, name, bytes);
      if (name === "Tides") {
        await page.keyboard.press("+");
        await openChapter(page, "Sandbar");
        await sees(page, "Sandbar 1");
      }
      for (let turns = 0; turns < 3; turns++) await turned(page, () => button(page, "Next page").click());
      await withSentence(page, 3, "Highlight");
      await writeNote(page, 5, `A note in ${name}.`);
      await until(async () => (await frameOf(page).evaluate(() => CSS.highlights.get("mark").size)) === 2);
      await say(page, `I love ${name} stories.`);
      await indexed(page);
      before.set(name, { first: (await visible(page))[0], marks: await marked(page) });
      await toLibrary(page);
      await page.reload();
    }
    const { bytes, text } = OLDER_ENCODINGS.Big5;
    await read(page, "big5.txt", bytes);
    await indexed(page);
    await toLibrary(page);
    const shelf = await titles(page);

    handle = reader.files;
    await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
    await Promise.all([page.waitForEvent("load"), button(page, "Reload").click()]);
    await page.getByRole("link", { name: "Settings", exact: true }).click();
    await page.getByRole("heading", { name: "Your other devices" }).waitFor();
    assert.equal(await page.getByLabel("API key").inputValue(), chat.settings.apiKey);
    await toLibrary(page);
    assert.deepEqual(await titles(page), shelf);

    for (const [name, { first, marks }] of before) {
      await openBook(page, name);
      await sees(page, first);
      assert.equal(await marked(page), marks);
      assert.equal(await frameOf(page).evaluate(() => getComputedStyle(document.body).fontSize), "20px");
      await say(page, "What do I love?");
      assert.ok((await page.getByRole("log").innerText()).includes(`I love ${name} stories.`));
      assert.match(chat.chats.at(-1).prompt, /I love Tides stories/);
      await toLibrary(page);
      await page.reload();
    }

    // The release had indexed this one as garbage.
    await openBook(page, "big5");
    await sees(page, text.slice(0, -1));
    await indexed(page);
    await toLibrary(page);
    await openBook(page, "What I remember");
    await showTab(page, "Storage");
    assert.ok(String(await downloaded(page, () => button(page, "Export").click())).includes(text));
  },
);
