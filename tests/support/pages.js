// Adding a book to the reader, moving through it, and seeing what is on the screen.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { paragraphs } from "./epub.js";

export const TIDES = {
  title: "Tides",
  chapters: ["Harbour", "Sandbar", "Lighthouse"].map((title) => ({ title, body: paragraphs(title, 40) })),
};

/** Reads `look` until it gives something, and returns that. A frame may be replaced while it is read. */
export async function until(look, what = String(look)) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(40)) {
    const seen = await Promise.resolve()
      .then(look)
      .catch(() => undefined);
    if (seen) return seen;
  }
  assert.fail(`Never saw: ${what}`);
}

export const frameOf = (page) => page.frames().find((frame) => frame.url().startsWith("blob:"));

/** The paragraphs that are at least partly on the screen, as the browser's own geometry has it. */
export function visible(page) {
  return frameOf(page).evaluate(() => {
    const frame = frameElement.getBoundingClientRect();
    const clip = frameElement.parentElement.parentElement.getBoundingClientRect();
    const inside = ({ left, top, width, height }) => {
      const [x, y] = [frame.left + left + width / 2, frame.top + top + height / 2];
      return x > clip.left && x < clip.right && y > clip.top && y < clip.bottom;
    };
    return [...document.querySelectorAll("p")]
      .filter((paragraph) => [...paragraph.getClientRects()].some(inside))
      .map((paragraph) => paragraph.textContent.split(/[.。]/)[0]);
  });
}

/** Clicks where the text is. Firefox's driver would scroll it to the middle first, which the book undoes. */
export async function clickInBook(page, text) {
  const point = await frameOf(page)
    .getByText(text)
    .evaluate((element) => {
      const [frame, [box]] = [frameElement.getBoundingClientRect(), element.getClientRects()];
      return [frame.left + box.left + box.width / 2, frame.top + box.top + box.height / 2];
    });
  await page.mouse.click(...point);
}

export const sees = (page, name) => until(async () => (await visible(page)).includes(name), name);

export async function turned(page, action) {
  const before = String(await visible(page));
  await action();
  return until(async () => {
    const now = await visible(page);
    return now.length > 0 && String(now) !== before && now;
  }, "another page");
}

export function choose(page, name, buffer) {
  return page.getByLabel("Book file").setInputFiles({ name, mimeType: "application/octet-stream", buffer });
}

export async function read(page, name, buffer) {
  await choose(page, name, buffer);
  await page.getByRole("progressbar", { name: "Read so far" }).waitFor();
}

export async function openChapter(page, name) {
  await page.getByRole("button", { name: "Contents" }).click();
  await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
}

export const toLibrary = (page) => page.getByRole("link", { name: "Library" }).click();
export const titles = (page) => page.locator(".shelf h2").allTextContents();

export const button = (within, name) => within.getByRole("button", { name, exact: true });
