// Books as people have them: old encodings, any kind of heading, broken lines and fixed type sizes.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { indexed, say } from "../support/companion.js";
import { OLDER_ENCODINGS } from "../support/encodings.js";
import { epub } from "../support/epub.js";
import { button, frameOf, read, sees, titles, toLibrary, until } from "../support/pages.js";
import { useReader } from "../support/reader.js";
import { root } from "../support/setup.js";

const reader = useReader();
const SAMPLES = join(root, "../shared/data/books");

const story = (tag) => readFileSync(join(root, `www/story/${tag}.txt`), "utf8");
const paragraphsIn = (page) => until(() => frameOf(page).locator("p").allTextContents());

async function contentsIn(page) {
  await button(page, "Contents").click();
  const chapters = await page.getByRole("dialog").getByRole("listitem").allInnerTexts();
  await page.keyboard.press("Escape");
  return chapters;
}

test("another encoding can be chosen when the guess is wrong, and the cat then reads the right text", async (t) => {
  const page = await reader.open(t);
  // Too short to tell from another encoding.
  await read(page, "short.txt", OLDER_ENCODINGS.Big5.bytes.subarray(0, 8));
  await indexed(page);
  assert.notDeepEqual(await paragraphsIn(page), ["燈塔的貓"]);
  for (const encoding of ["UTF-16BE", "Big5"]) {
    await button(page, "Appearance").click();
    await page.getByLabel("Text encoding").selectOption(encoding);
    await page.getByRole("dialog").waitFor({ state: "detached" });
  }
  await sees(page, "燈塔的貓");
  await page.reload();
  await sees(page, "燈塔的貓");
  await indexed(page);
  assert.match(await (await say(page, "燈塔有什麼？")).innerText(), /燈塔的貓/);
  assert.equal(await page.getByText("could not index").count(), 0);
});

test("the contents have every chapter, however its heading is written", async (t) => {
  const page = await reader.open(t);
  const prose = "第三章他看了整整一夜。\nChapter three was dull.\n".repeat(12);
  for (const headings of [
    ["正文 第一章 渡海", "正文 第二章 燈塔", "正文 第三章 歸來"],
    ["楔子", "第1章 渡海", "第2章：燈塔", "第 3 章 歸來", "第四章陸地", "尾聲"],
    ["Prologue", "CHAPTER ONE", "Chapter 2 The Ferry", "CHAPTER III. THE LIGHT", "Epilogue"],
    ["I.", "II.", "III. THE LIGHT"],
  ]) {
    await read(
      page,
      "book.txt",
      Buffer.from(`Salt\nby Ada Marsh\n\n${headings.map((one) => `${one}\n${prose}`).join("\n")}`),
    );
    assert.deepEqual(await contentsIn(page), headings);
    await toLibrary(page);
  }
  await page
    .getByRole("link", { name: /Salt.*Ada Marsh/ })
    .first()
    .waitFor();
});

test("lines that were broken to a width become paragraphs again, and verse keeps its lines", async (t) => {
  const page = await reader.open(t);
  const opening = (tag) => story(tag).split("\n").filter(Boolean).slice(2, 10);
  const inChinese = (text) => `\u3000\u3000${text}`.match(/.{1,35}/g).join("\r\n");
  const inEnglish = (text) => text.replace(/(.{1,70})(?: |$)/g, "$1\n").trim();
  const verse = Array.from({ length: 8 }, (_, n) => `And ${n} boats came home across the bar at night,`);
  for (const [text, expected] of [
    [opening("zh-hant").map(inChinese).join("\r\n\r\n"), opening("zh-hant")],
    [opening("zh-hant").map(inChinese).join("\r\n"), opening("zh-hant")],
    [opening("en").map(inEnglish).join("\n\n"), opening("en")],
    [
      opening("en")
        .map((one) => `  ${inEnglish(one)}`)
        .join("\n"),
      opening("en"),
    ],
    [verse.join("\n"), verse],
  ]) {
    await read(page, "book.txt", Buffer.from(text));
    assert.deepEqual(await paragraphsIn(page), expected);
    await toLibrary(page);
  }
});

test("the sample text files are read whole", { skip: !existsSync(SAMPLES) && "no sample books" }, async (t) => {
  const page = await reader.open(t);
  const open = (name) => read(page, name, readFileSync(join(SAMPLES, name)));
  for (const name of ["prefixed", "prologue", "unspaced"]) {
    await open(`headings-${name}.txt`);
    assert.equal((await contentsIn(page)).length, 4, name);
    await toLibrary(page);
  }
  for (const [name, expected] of [
    ["big5", /妮莎/],
    ["gbk", /妮莎/],
    ["shift-jis", /[ぁ-ん]{3}/],
    ["hard-wrapped", /还有一道命令/],
  ]) {
    await open(`${name}.txt`);
    await until(async () => {
      if (expected.test((await paragraphsIn(page)).join("\n"))) return true;
      await button(page, "Next page").click();
    }, name);
    await toLibrary(page);
  }
});

test("type that the book fixes grows with the reader's choice, in proportion", async (t) => {
  const page = await reader.open(t);
  const head = `<link rel="stylesheet" href="a.css"/><style>p { font-size: 12pt; line-height: 18pt } @media screen { .small { font: small serif } }</style>`;
  const body = `<p>Plain.</p><p class="small">Small.</p><p class="linked">Linked.</p><p style="font-size: 20px !important">Inline.</p><div><font size="3">Old.</font></div>`;
  const resources = { "a.css": ["text/css", "p.linked { font-size: 24px }"] };
  await read(page, "fixed.epub", await epub({ title: "Fixed", chapters: [{ title: "One", head, body }], resources }));
  const sizes = () =>
    frameOf(page).evaluate(() => {
      const styles = [...document.querySelectorAll("p, font")].map((element) => getComputedStyle(element));
      return [...styles.map(({ fontSize }) => fontSize), styles[0].lineHeight]
        .map((size) => Math.round(parseFloat(size)))
        .join();
    });
  for (let steps = 0; steps < 5; steps++) await page.keyboard.press("+");
  await until(async () => (await sizes()) === "32,26,48,40,32,48");
});

test("the story comes once in each language that is chosen", async (t) => {
  const page = await reader.open(t, { hash: "#/settings" });
  await page.getByLabel("Language", { exact: true }).selectOption("繁體中文");
  await page.getByRole("link", { name: "書櫃" }).click();
  await page.getByRole("link", { name: "綠鉛筆" }).waitFor();
  assert.deepEqual(await titles(page), ["綠鉛筆", "The Green Pencil"]);
  await page.getByRole("button", { name: /綠鉛筆/ }).click();
  await page.getByRole("dialog").locator(".primary").click();
  await page.getByRole("link", { name: "綠鉛筆" }).waitFor({ state: "detached" });
  await page.reload();
  await page.getByRole("link", { name: "The Green Pencil" }).waitFor();
  assert.deepEqual(await titles(page), ["The Green Pencil"]);
});
