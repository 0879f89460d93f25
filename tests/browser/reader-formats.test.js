// What any released reader kept in the browser is there in today's: the shelf, the place, settings, marks and chats.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { buffer } from "node:stream/consumers";
import { createHash } from "node:crypto";
import { READERS } from "../formats/kept.js";
import { restoreSiteData } from "../formats/site-data.js";
import { scriptedChat } from "../support/chat.js";
import { BEES } from "../support/facts.js";
import { open } from "../support/memory.js";
import { button, frameOf, read as readBook, until } from "../support/pages.js";
import { useReader } from "../support/reader.js";
import { importFile, showTab, storageSays } from "../support/remembered.js";
import { htmlFallback } from "../support/server.js";

const reader = useReader();

/** Opens the library in a fresh profile that has `data`. Only the stored endpoint's address is changed, to `chat`'s. */
async function openWith(t, data, chat) {
  const endpoint = { ...JSON.parse(data.local["inglenook.endpoint"]), baseUrl: chat.settings.baseUrl };
  const local = { ...data.local, "inglenook.endpoint": JSON.stringify(endpoint) };
  const { server, url } = await reader.host(t, (request, response) =>
    (request.url === "/" ? htmlFallback : reader.files)(request, response),
  );
  const page = await reader.open(t, { url: `${server.url}/` });
  await page.evaluate(restoreSiteData, { ...data, local });
  await page.goto(url);
  return page;
}

const link = (page, name) => page.getByRole("link", { name });

/** Waits until what `look` gives in the open section of the book matches. Its frame may be replaced meanwhile. */
async function bookShows(page, look, expected) {
  let seen;
  for (let tries = 0; tries < 600 && !expected.test(seen); tries++) {
    await sleep(50);
    const frame = page.frames().find((each) => each.url().startsWith("blob:"));
    seen = await frame?.evaluate(look).catch(String);
  }
  assert.match(seen, expected);
}

/** The first words of the paragraphs that are on the screen. */
function onScreen() {
  const [frame, clip] = [frameElement, frameElement.parentElement.parentElement].map((it) =>
    it.getBoundingClientRect(),
  );
  const inside = ({ left, width }) =>
    frame.left + left + width / 2 > clip.left && frame.left + left + width / 2 < clip.right;
  const shown = [...document.querySelectorAll("p")].filter((paragraph) => [...paragraph.getClientRects()].some(inside));
  return shown.map((paragraph) => paragraph.textContent.split(".")[0]).join();
}

/** Where each format's fixture was left. */
const PLACES = { 1: { percent: 65, paragraph: 12 }, 2: { percent: 96, paragraph: 15 } };

for (const { version, read } of READERS) {
  test(`a reader that was used with format ${version} has its book, place, settings, marks and memories`, async (t) => {
    const chat = await scriptedChat({ reply: () => "Bees, of course." });
    t.after(chat.close);
    const page = await openWith(t, JSON.parse(read("site-data.json")), chat);

    const shelved = page.getByRole("listitem").filter({ hasText: "Tides" });
    const { percent, paragraph } = PLACES[version];
    assert.match(await shelved.innerText(), new RegExp(`${percent}% read`));
    assert.deepEqual(await page.locator(".shelf h2").allTextContents(), ["Tides", "The Green Pencil"]);
    await page.waitForFunction(() => document.querySelector("img.cover")?.naturalWidth > 0);
    assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");

    await link(page, "What I remember").click();
    await storageSays(page, "Memory", "4 memories, 1 fact, 9 passages");
    await showTab(page, "Facts");
    await page.getByRole("button", { name: BEES.fact }).waitFor();

    await link(page, "Library").click();
    await link(page, "Tides").click();
    await page.locator(".reader-chapter", { hasText: "Sandbar" }).waitFor();
    // The page began with this paragraph. With other fonts it may begin a little earlier.
    await bookShows(page, onScreen, new RegExp(`^(Sandbar \\d+,)*Sandbar ${paragraph}\\b`));
    await bookShows(page, () => getComputedStyle(document.querySelector("p")).fontSize, /^20px$/);
    await bookShows(page, () => [...CSS.highlights.get("mark")].join(), /^A heron stood on one leg\./);

    await page.getByRole("button", { name: "Talk to Quire" }).click();
    await page.getByRole("article", { name: "You" }).getByText(BEES.said).waitFor();
    await page.getByRole("article", { name: "Quire" }).getByText("Then you know about patience.").waitFor();
    await page.getByRole("tab", { name: /Marks/ }).click();
    const marks = await page.getByRole("list", { name: "Marks" }).getByRole("listitem").allInnerTexts();
    assert.equal(marks.length, 2);
    assert.match(marks.join(), /A heron stood on one leg\..*My aunt painted these birds\./s);

    await page.getByRole("tab", { name: "Chat" }).click();
    // In another book's chat, so that only recall can bring it.
    await link(page, "Library").click();
    await link(page, "The Green Pencil").click();
    const field = page.getByRole("textbox", { name: "Message to Quire" });
    const talk = page.getByRole("button", { name: "Talk to Quire" });
    await field.or(talk).waitFor();
    if (!(await field.isVisible())) await talk.click();
    await field.fill("What do I keep?");
    await field.press("Enter");
    await page.getByRole("article", { name: "Quire" }).getByText("Bees, of course.").waitFor();
    assert.match(chat.chats[0].prompt, /User keeps bees/);

    await link(page, "Library").click();
    await link(page, "What I remember").click();
    await storageSays(page, "Memory", "6 memories, 1 fact");
    await page.reload();
    await storageSays(page, "Memory", "6 memories, 1 fact");
  });
}

test("a text file that is added anew is laid out as format 1 did, if its marks were made then", async (t) => {
  const file = Buffer.from("第一章渡海\n船開了。\n第二章燈塔\n燈亮了。\n");
  const document = createHash("sha256").update(file).digest("hex").slice(0, 20);
  // As the release stored it: the second heading was a paragraph of the only section.
  const metadata = { type: "highlight", cfi: "epubcfi(/6/2!/4/8,/1:0,/1:4)", book: document };
  const memory = await open(t, { embedder: false });
  await memory.add("燈亮了。", { place: { document, position: 21 }, metadata, infer: false });

  const page = await reader.open(t, { hash: "#/memory" });
  await importFile(page, await buffer(memory.export()));
  await page.getByText(/^Imported 1/).waitFor();
  await link(page, "Library").click();
  await readBook(page, "渡海.txt", file);
  await until(async () => (await frameOf(page).evaluate(() => [...CSS.highlights.get("mark")].join())) === "燈亮了。");
  await button(page, "Contents").click();
  await page.getByText("no table of contents").waitFor();
});
