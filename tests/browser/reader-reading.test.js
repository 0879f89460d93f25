// Opening, reading and removing books in the reader, and what it does with bad ones.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { needs } from "../support/browser.js";
import { OLDER_ENCODINGS } from "../support/encodings.js";
import { epub, epubFiles, paragraphs, xhtml, zip } from "../support/epub.js";
import {
  choose,
  clickInBook,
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
import { PHONE, useReader } from "../support/reader.js";
import { root } from "../support/setup.js";

const reader = useReader();
const SAMPLES = join(root, "../shared/data/epub");
const MB = 1024 * 1024;

test("the place, the type size and the theme are kept, and a removed book stays away", async (t) => {
  const page = await reader.open(t);
  await read(page, "tides.epub", await epub({ ...TIDES, version: 2 }));
  await sees(page, "Harbour 1");
  await page.getByRole("button", { name: "Appearance" }).click();
  await page.getByRole("button", { name: "Larger type" }).click();
  await page.getByRole("button", { name: "Dark" }).click();
  await page.keyboard.press("Escape");
  await openChapter(page, "Sandbar");
  await sees(page, "Sandbar 1");
  const percent = () => page.locator(".reader-percent").getAttribute("aria-valuenow");
  await page.locator(".reader-chapter", { hasText: "Sandbar" }).waitFor();
  const atStart = await percent();
  const place = await turned(page, () => page.getByRole("button", { name: "Next page" }).click());
  const further = await until(() => percent().then((now) => now !== atStart && now));
  assert.match(further, /^[45]\d$/);
  await toLibrary(page);
  await page.getByText(`${further}% read`).waitFor();

  await page.reload();
  await page.getByRole("link", { name: "Tides" }).click();
  await sees(page, place[0]);
  assert.deepEqual(await visible(page), place);
  const look = await frameOf(page).evaluate(() => {
    const { fontSize, color } = getComputedStyle(document.querySelector("p"));
    return { fontSize, color };
  });
  assert.deepEqual(look, { fontSize: "20px", color: "rgb(233, 227, 212)" });

  await toLibrary(page);
  await read(page, "the same again.epub", await epub(TIDES));
  await toLibrary(page);
  for (const left of [2, 1, 0]) {
    await page
      .getByRole("button", { name: /^Remove ./ })
      .first()
      .click();
    await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
    await until(async () => (await titles(page)).length === left);
  }
  await page.reload();
  await page.getByRole("heading", { name: "An empty shelf" }).waitFor();
});

test("the shelf has the last page that was seen, however soon the book is left, and notes do not finish it", async (t) => {
  const page = await reader.open(t);
  const files = epubFiles({ ...TIDES, chapters: [...TIDES.chapters, { title: "Notes", body: "<p>A note.</p>" }] });
  files["book.opf"] = files["book.opf"].replace('idref="c3"', '$& linear="no"');
  await read(page, "tides.epub", await zip(files));
  const percent = () => page.getByRole("progressbar").getAttribute("aria-valuenow").then(Number);
  const shelved = page.getByRole("listitem").filter({ hasText: "Tides" });
  const start = await percent();
  // Leaves in the task after the turn, long before the renderer's pause has ended.
  await page.getByRole("button", { name: "Next page" }).evaluate((next) => {
    next.click();
    setTimeout(() => (location.hash = "#/"));
  });
  await shelved.getByRole("link").click();
  const reached = await percent();
  assert.ok(reached > start, `${reached}% after ${start}%`);

  await openChapter(page, "Notes");
  await sees(page, "A note");
  await page.locator(".reader-chapter", { hasText: "Notes" }).waitFor();
  await toLibrary(page);
  await page.reload();
  assert.match(await shelved.innerText(), new RegExp(`\\b${reached}% read`));
});

test("the story can be opened, paged, highlighted and left by keyboard alone", async (t) => {
  const page = await reader.open(t);
  const tabTo = (target) =>
    until(async () => {
      await page.keyboard.press("Tab");
      return target.evaluate((element) => element === document.activeElement);
    }, `the focus on ${target}`);
  const story = readFileSync(join(root, "www/story/en.txt"), "utf8");
  const [, secondChapter, opening] = [...story.matchAll(/^# (.+)\n+([^.\n]+)/gm)][1];

  await tabTo(page.getByRole("link", { name: story.split("\n")[0] }));
  await page.keyboard.press("Enter");
  await page.getByRole("progressbar", { name: "Read so far" }).waitFor();
  const first = await visible(page);
  await turned(page, () => page.keyboard.press("ArrowRight"));
  assert.deepEqual(await turned(page, () => page.keyboard.press("PageUp")), first);

  await page.keyboard.press("c");
  await tabTo(page.getByRole("dialog").getByRole("button", { name: secondChapter }));
  await page.keyboard.press("Enter");
  await sees(page, opening);

  await page.keyboard.press("s");
  await page.keyboard.press("s");
  await tabTo(page.getByRole("button", { name: "Highlight", exact: true }));
  await page.keyboard.press("Enter");
  const marked = await until(() => frameOf(page).evaluate(() => [...CSS.highlights.get("mark")].join()));
  assert.ok(marked.startsWith(opening), marked);

  await frameOf(page).evaluate(() => focus());
  await turned(page, () => page.keyboard.press("Space"));
  await turned(page, () => page.keyboard.press("ArrowLeft"));
  await sees(page, opening);
  await tabTo(page.getByRole("link", { name: "Library" }));
  await page.keyboard.press("Enter");
  await page.getByText(/^\d+% read$/).waitFor();
});

test("on a phone, taps and swipes turn vertical Chinese pages from right to left", needs("devtools"), async (t) => {
  const page = await reader.open(t, PHONE);
  const body = Array.from(
    { length: 60 },
    (_, n) => `<p>第${n + 1}段。潮水漫过滩涂，搁浅了一上午的小船又站了起来。</p>`,
  );
  const head = "<style>html { writing-mode: vertical-rl }</style>";
  const chapters = [{ title: "港口", head, body: body.join("") }];
  const spine = 'page-progression-direction="rtl"';
  await read(page, "潮.epub", await epub({ title: "潮", language: "zh-CN", spine, chapters }));
  const first = await visible(page);
  assert.equal(first[0], "第1段");
  assert.equal(await frameOf(page).evaluate(() => document.documentElement.lang), "zh-CN");

  const touch = await page.context().newCDPSession(page);
  async function swipe(from, to) {
    await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: from, y: 400 }] });
    await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: to, y: 405 }] });
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }
  const second = await turned(page, () => swipe(120, 280));
  assert.deepEqual(await turned(page, () => swipe(280, 120)), first);
  assert.deepEqual(await turned(page, () => page.touchscreen.tap(60, 400)), second);
});

test("a dropped text file is read in UTF-8, UTF-16 or GB18030, and its markup stays text", async (t) => {
  const page = await reader.open(t);
  const text = "第一章 中文\r\n\r\n你好世界 <b>&amp;</b>\r\n";
  const gb18030 = ["b5dad2bbd5c220d6d0cec40d0a0d0ac4e3bac3cac0bde7", Buffer.from(" <b>&amp;</b>").toString("hex")];
  const encodings = {
    plain: Buffer.from(text),
    marked: Buffer.from(`\ufeff${text}`),
    little: Buffer.from(`\ufeff${text}`, "utf16le"),
    big: Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    unmarked: Buffer.from(text, "utf16le"),
    chinese: Buffer.from(gb18030.join(""), "hex"),
  };
  for (const [name, bytes] of Object.entries(encodings)) {
    await page.getByRole("heading", { name: "Library" }).waitFor();
    const dataTransfer = await page.evaluateHandle(
      ([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], `${name}.txt`));
        return transfer;
      },
      [name, [...bytes]],
    );
    await page.dispatchEvent("main", "dragenter", { dataTransfer });
    await page.dispatchEvent(".drop-zone", "drop", { dataTransfer });
    await page.getByRole("heading", { name, level: 1 }).waitFor();
    await page.locator(".reader-chapter", { hasText: "第一章 中文" }).waitFor();
    assert.deepEqual(await visible(page), ["你好世界 <b>&amp;</b>"], name);
    await toLibrary(page);
  }
});

test("a text file in an encoding from before Unicode shows its text", async (t) => {
  const page = await reader.open(t);
  for (const [name, { text, bytes }] of Object.entries(OLDER_ENCODINGS)) {
    await read(page, `${name}.txt`, bytes);
    assert.deepEqual(await visible(page), [text.replace(/[.。]$/, "")], name);
    await toLibrary(page);
  }
});

test("a fixed layout turns its pages, and a link leads on and back", async (t) => {
  const page = await reader.open(t, PHONE);
  const head = '<meta name="viewport" content="width=600,height=800"/>';
  const metadata = '<meta property="rendition:layout">pre-paginated</meta>';
  const chapters = ["One", "Two", "Three"].map((title) => ({ title, head, body: "<p>A plate.</p>" }));
  await read(page, "plates.epub", await epub({ title: "Plates", metadata, chapters }));
  for (const { title } of chapters) {
    await page.locator(".reader-chapter", { hasText: title }).waitFor();
    await page.keyboard.press("ArrowRight");
  }
  await toLibrary(page);

  const start = { title: "Start", body: '<p>Begin. <a href="1.xhtml#end">See the note</a></p>' };
  const notes = { title: "Notes", body: `${paragraphs("Note", 30)}<p id="end">The last note.</p>` };
  await read(page, "notes.epub", await epub({ title: "Notes", chapters: [start, notes] }));
  await clickInBook(page, "See the note");
  await sees(page, "The last note");
  await page.getByRole("button", { name: "Go back" }).click();
  await sees(page, "Begin");
});

test("a hostile book runs no script and reaches no server", async (t) => {
  // Connections are counted, not requests, so that a preconnect shows too.
  let connections = 0;
  const server = createServer((_request, response) => response.end()).on("connection", () => connections++);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  const far = `http://127.0.0.1:${server.address().port}`;
  const run = `top.ran = true; fetch('${far}/script')`;
  const head = `<meta http-equiv="refresh" content="0;url=${far}/refresh"/><base href="${far}/"/>
    ${["stylesheet", "preconnect", "prefetch", "icon"].map((rel) => `<link rel="${rel}" href="${far}/${rel}"/>`).join("")}
    <link rel="stylesheet" href="own.css"/><script src="own.js"></script><script src="${far}/far.js"></script>
    <style>@import "${far}/import.css"; @font-face { font-family: far; src: url(${far}/font) }
    p { font-family: far; background: url(${far}/paper) }</style>`;
  const body = (name) => `<p>${name}.</p><script>${run}</script><img src="${far}/img" onerror="${run}"/>
    <img srcset="${far}/srcset 1x"/><img src="${reader.url}from-the-book"/><img src="own.svg" width="9"/>
    <video src="${far}/video" poster="${far}/poster" height="9"></video><iframe src="${far}/frame"></iframe>
    <iframe srcdoc="&lt;script>${run}&lt;/script>"></iframe><object data="own.svg"></object><embed src="${far}/embed"/>
    <form action="${far}/form"><button>Send</button></form>
    <a href="javascript:${run}">Script link</a> <a href="${far}/link" ping="${far}/ping">Far link</a>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 200" onload="${run}"><script>${run}</script>
    <image href="${far}/svg"/><foreignObject width="400" height="200">
    <p xmlns="http://www.w3.org/1999/xhtml">Drawn.</p></foreignObject></svg>`;
  const chapters = [
    { title: "Strict", head, body: body("Strict") },
    { title: "Sloppy", source: xhtml(`${body("Sloppy")}<br>`, head) },
    { title: "Mislabelled", source: xhtml(body("Mislabelled"), head), type: "text/xml" },
    { title: "Drawn", source: svg, type: "image/svg+xml" },
  ];
  const resources = {
    "own.js": ["text/javascript", run],
    "own.svg": ["image/svg+xml", svg],
    "own.css": ["text/css", `@import url(${far}/nested.css); p { letter-spacing: 3px }`],
  };
  const title = `<img src="${far}/title">`;
  const page = await reader.open(t);
  await read(page, "hostile.epub", await epub({ title: title.replace("<", "&lt;"), chapters, resources }));
  await page.getByRole("heading", { name: title }).waitFor();
  assert.equal(await frameOf(page).evaluate(() => getComputedStyle(document.querySelector("p")).letterSpacing), "3px");

  for (const { title, type } of chapters) {
    await openChapter(page, title);
    await sees(page, title);
    if (type === "image/svg+xml") continue;
    for (const text of ["Send", "Script link", "Far link"]) await clickInBook(page, text);
    await page.getByText("This link leaves the book for 127.0.0.1").waitFor();
  }
  // Markup that got past the sanitizer would still meet the policy.
  const refused = await frameOf(page).evaluate(async (run) => {
    const violation = new Promise((resolve) => addEventListener("securitypolicyviolation", resolve));
    document.body.setAttribute("onclick", run);
    document.body.click();
    return (await violation).effectiveDirective;
  }, run);
  assert.equal(refused, "script-src-attr");
  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert.equal(connections, 0);
  assert.ok(!reader.server.paths.includes("/reader/from-the-book"));

  // The server can be reached, once the reader agrees to it.
  await openChapter(page, "Strict");
  await sees(page, "Strict");
  await clickInBook(page, "Far link");
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await until(() => connections > 0);
});

/** Makes the archive's directory state another unpacked size for one file. */
function withStatedSize(archive, name, size) {
  const changed = Buffer.from(archive);
  changed.writeUInt32LE(size, changed.lastIndexOf(name) - 46 + 24);
  return changed;
}

test("a damaged, encrypted or oversized book is refused with its reason", async (t) => {
  const files = epubFiles(TIDES);
  const sound = await zip(files);
  const stored = await zip(files, { level: 0 });
  const inflated = await zip({ ...files, "1.xhtml": xhtml(" ".repeat(9 * MB)) });
  const { "1.xhtml": _, ...lacking } = files;
  const lock = (algorithm) => ({
    ...files,
    "META-INF/encryption.xml": `<encryption><EncryptedData xmlns="http://www.w3.org/2001/04/xmlenc#">
      <EncryptionMethod Algorithm="${algorithm}"/></EncryptedData></encryption>`,
  });
  const cases = [
    ["empty.txt", Buffer.alloc(0), /is empty/],
    ["cut.epub", sound.subarray(0, sound.length / 2), /damaged/],
    ["altered.epub", Buffer.from(stored.toString("latin1").replace("Sandbar 7", "Sandbar 8"), "latin1"), /damaged/],
    ["lacking.epub", await zip(lacking), /damaged/],
    ["package.epub", await zip({ ...files, "book.opf": "<package" }), /damaged/],
    ["page.epub", Buffer.from("<html>Not found</html>"), /damaged/],
    ["other.zip", await zip({ "notes.txt": "Hello" }), /not an EPUB/],
    ["paper.pdf", Buffer.from("%PDF-1.7\n"), /neither an EPUB nor plain text/],
    ["drm.epub", await zip(lock("http://www.w3.org/2001/04/xmlenc#aes128-cbc")), /encrypted/],
    ["password.epub", await zip(files, { password: "tide" }), /encrypted/],
    ["long.txt", Buffer.alloc(30 * MB + 1, "a"), /limit is 30 MB/],
    ["chapter.epub", inflated, /chapter is larger than 8 MB/],
    ["bomb.epub", withStatedSize(inflated, "1.xhtml", 2000 * MB), /unpack to more than 500 MB/],
    ["lying bomb.epub", withStatedSize(inflated, "1.xhtml", 1000), /damaged/],
  ];
  const page = await reader.open(t);
  const before = await until(async () => (await titles(page)).join());
  for (const [name, bytes, reason] of cases) {
    await choose(page, name, bytes);
    assert.match(await page.getByRole("alert").filter({ hasText: name }).textContent(), reason, name);
  }
  assert.equal((await titles(page)).join(), before);
  await read(page, "scrambled fonts.epub", await zip(lock("http://www.idpf.org/2008/embedding")));

  await page.goto(`${reader.url}#/read/unknown`);
  await page.getByText("This book is not in the library.").waitFor();
});

test("every sample book opens and shows text", { skip: !existsSync(SAMPLES) && "no sample books" }, async (t) => {
  const page = await reader.open(t);
  const names = readdirSync(SAMPLES).filter((name) => name.endsWith(".epub"));
  assert.ok(names.length > 0);
  for (const name of names) {
    await read(page, name, readFileSync(join(SAMPLES, name)));
    await page.getByRole("button", { name: "Contents" }).click();
    const chapters = page.getByRole("dialog").getByRole("listitem").getByRole("button");
    const middle = chapters.nth((await chapters.count()) >> 1);
    const label = await middle.textContent();
    await middle.click();
    await page.locator(".reader-chapter", { hasText: label }).waitFor();
    await turned(page, () => page.keyboard.press("PageDown"));
    await toLibrary(page);
  }
  await page.locator(".shelf h2").first().waitFor();
  assert.equal((await titles(page)).length, names.length + 1);
});
