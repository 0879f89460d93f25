// Two readers that share a memory through the relay which `npm start` runs.
import assert from "node:assert/strict";
import { test } from "node:test";
import readCode from "jsqr";
import { BOOK, inChapter, indexed, say, startReading, turnTo, withSentence, writeNote } from "../support/companion.js";
import { filesHolding } from "../support/memory.js";
import { button, frameOf, read, toLibrary, until } from "../support/pages.js";
import { findings, PHONE, useReader } from "../support/reader.js";
import { search, rows } from "../support/remembered.js";
import { script, temporaryFolder } from "../support/setup.js";

const reader = useReader();

const card = (page) => page.getByRole("region", { name: "Your other devices" });
const go = (page, name) => page.getByRole("link", { name, exact: true }).click();
const says = (page, text) => card(page).getByText(text).waitFor();

async function newRelay(t) {
  const folder = temporaryFolder();
  const relay = await (await script("relay")).startRelay({ folder, port: 0, origins: [reader.server.url] });
  t.after(relay.stop);
  return { ...relay, folder };
}

async function enter(page, { url, token, key = "" }) {
  await page.getByLabel("Relay", { exact: true }).fill(url);
  await page.getByLabel("Relay token").fill(token);
  await page.getByLabel("Sync key").fill(key);
  await button(page, key ? "Join" : "Turn on sync").click();
}

/** Gives what the open invitation shows: the written key, and the address in the code as a camera would read it. */
async function invitationOn(page) {
  const key = await page
    .getByRole("dialog")
    .getByText(/^purr1-/)
    .innerText();
  const photo = await page.getByRole("img", { name: /QR code/ }).screenshot();
  const pixels = await page.evaluate(async (png) => {
    const picture = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
    await picture.decode();
    const context = Object.assign(document.createElement("canvas"), { width: 400, height: 400 }).getContext("2d");
    context.drawImage(picture, 0, 0, 400, 400);
    return context.getImageData(0, 0, 400, 400).data.join();
  }, photo.toString("base64"));
  assert.deepEqual(await findings(page), []);
  await page.keyboard.press("Escape");
  return { key, address: readCode(Uint8ClampedArray.from(pixels.split(",")), 400, 400).data };
}

async function turnOn(page, relay) {
  await go(page, "Settings");
  await enter(page, relay);
  const invitation = await invitationOn(page);
  await says(page, "Up to date.");
  return invitation;
}

test("a phone joins by the code, and has the memories at once and the place and marks with the same file", async (t) => {
  const relay = await newRelay(t);
  const desk = await startReading(t, reader);
  await say(desk, "I hate sad endings.");
  await turnTo(desk, "The Frost");
  await withSentence(desk, 2, "Highlight");
  await writeNote(desk, 3, "Braziers, like in Burgundy.");
  await toLibrary(desk);
  const { address } = await turnOn(desk, relay);

  const phone = await reader.open(t, { ...PHONE, url: address });
  await says(phone, "Join only with a key from your own device");
  assert.doesNotMatch(phone.url(), /purr|token/);
  await button(phone, "Join").click();
  await says(phone, "Up to date.");
  await go(phone, "What I remember");
  await search(phone, "Burgundy");
  await rows(phone).filter({ hasText: "Braziers" }).waitFor();
  await toLibrary(phone);
  await phone.locator(".waiting-books", { hasText: "Quinces" }).waitFor();

  await read(phone, "another name.txt", Buffer.from(BOOK));
  await inChapter(phone, "The Frost");
  await until(() => frameOf(phone).evaluate(() => [...CSS.highlights.get("mark")].join().includes("A late frost")));
  await indexed(phone);
  assert.match(await (await say(phone, "Will I like this book?")).innerText(), /sad endings/);
  await button(phone, "Close Quire").click();

  // An open book follows while it is only lying there, and asks once it is being read.
  await toLibrary(desk);
  await desk.getByRole("link", { name: /Quinces/ }).click();
  await inChapter(desk, "The Frost");
  await turnTo(phone, "The Cellar");
  await inChapter(desk, "The Cellar");
  await turnTo(desk, "The Orchard");
  await button(phone, "Go there").click();
  await inChapter(phone, "The Orchard");

  for (const text of ["Burgundy", "Quinces", "braziers"]) assert.deepEqual(filesHolding(relay.folder, text), []);
});

test("a wrong address, token or key changes nothing, the written key joins, and a new key shuts a device out", async (t) => {
  const relay = await newRelay(t);
  const desk = await startReading(t, reader);
  await say(desk, "I keep bees.");
  await toLibrary(desk);
  const { key } = await turnOn(desk, relay);

  const other = await startReading(t, reader);
  await say(other, "I row a skiff.");
  await toLibrary(other);
  await go(other, "Settings");
  for (const [changes, cause] of [
    [{ url: "relay" }, "must start with https"],
    [{ url: reader.server.url }, /./],
    [{ token: `${relay.token}x` }, "refused the token"],
    [{ key: key.slice(0, -1) }, "mistyped"],
    [{ key: "" }, "has your memory already"],
  ]) {
    await enter(other, { ...relay, key, ...changes });
    await card(other).getByRole("alert").getByText(cause).waitFor();
    assert.equal(await other.evaluate(() => localStorage.getItem("inglenook.sync")), null);
  }
  await enter(other, { ...relay, key: key.toUpperCase().replaceAll("-", " ") });
  await says(other, "Up to date.");

  await button(desk, "Replace the key").click();
  await button(desk.getByRole("dialog"), "Replace the key").click();
  const next = await invitationOn(desk);
  assert.notEqual(next.key, key);
  await says(other, "The key does not fit");
  await enter(other, { ...relay, key: next.key });
  await says(other, "Up to date.");

  await button(other, "Turn off").click();
  for (const page of [desk, other]) {
    await page.reload();
    await go(page, "What I remember");
    for (const text of ["I keep bees.", "I row a skiff."]) await button(page, text).waitFor();
  }
});

test("a page turned on a device that was out of touch does not lose the place further on", async (t) => {
  const relay = await newRelay(t);
  const desk = await startReading(t, reader);
  await turnTo(desk, "The Cellar");
  await toLibrary(desk);
  const { key } = await turnOn(desk, relay);
  await go(desk, "What I remember");
  await button(desk, "Your place in “Quinces”").waitFor();

  const phone = await startReading(t, reader);
  await turnTo(phone, "The Frost");
  await toLibrary(phone);
  await go(phone, "Settings");
  await enter(phone, { ...relay, key });
  await says(phone, "Up to date.");
  await toLibrary(desk);
  await desk
    .getByRole("listitem")
    .filter({ hasText: /Quinces.*% read/s })
    .waitFor();
  await desk.getByRole("link", { name: /Quinces/ }).click();
  await inChapter(desk, "The Frost");
  await button(desk, "Go there").click();
  await inChapter(desk, "The Cellar");
});

test("a browser that has lost its key is unlocked with no relay, or begins again", async (t) => {
  const relay = await newRelay(t);
  const page = await startReading(t, reader);
  await say(page, "I keep bees.");
  await toLibrary(page);
  const { key: first } = await turnOn(page, relay);
  await button(page, "Replace the key").click();
  await button(page.getByRole("dialog"), "Replace the key").dblclick();
  const { key } = await invitationOn(page);
  await says(page, "Up to date.");
  await relay.stop();
  async function loseKey() {
    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await go(page, "Settings");
    await says(page, "has lost the key");
  }

  await loseKey();
  for (const [given, outcome] of [
    [first, "does not fit"],
    [key, "stays encrypted"],
  ]) {
    await page.getByLabel("Sync key").fill(given);
    await button(page, "Unlock").click();
    await says(page, outcome);
  }
  await go(page, "What I remember");
  await button(page, "I keep bees.").waitFor();

  await loseKey();
  await button(page, "The key is lost").click();
  await button(page, "Erase them").click();
  await button(page, "Turn on sync").waitFor();
  await go(page, "What I remember");
  await page.getByText("Nothing yet").waitFor();
});

test("a second click while the key is being replaced makes no second key", async (t) => {
  const page = await reader.open(t);
  await turnOn(page, await newRelay(t));
  await button(page, "Replace the key").click();
  await button(page.getByRole("dialog"), "Replace the key").evaluate((confirm) => {
    const { setItem } = Storage.prototype;
    window.keys = new Set();
    // The worst moment for it: the new key is saved, and the memory is still changing over.
    Storage.prototype.setItem = function (name, value) {
      setItem.call(this, name, value);
      if (name !== "inglenook.sync") return;
      if (window.keys.size === 0) queueMicrotask(() => confirm.click());
      window.keys.add(JSON.parse(value).key);
    };
    confirm.click();
  });
  const { key } = await invitationOn(page);
  assert.deepEqual(await page.evaluate(() => navigator.locks.request("inglenook.key", () => [...window.keys])), [key]);
});
