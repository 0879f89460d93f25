// How a text file's lines become chapters and paragraphs, where a line alone does not tell.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { tsImport } from "tsx/esm/api";

const { layOut } = await tsImport("../../www/books/text-layout.ts", import.meta.url);

const paragraphsOf = (tag) =>
  readFileSync(new URL(`../../www/story/${tag}.txt`, import.meta.url), "utf8")
    .split("\n")
    .filter((line) => line.length > 60);
const linesOf = (parts) => layOut(parts.join("\n").split("\n")).lines.filter(({ text }) => text);
const headingsIn = (parts) =>
  linesOf(parts)
    .filter(({ isHeading }) => isHeading)
    .map(({ text }) => text);
const count = (parts) => linesOf(parts).filter(({ glue }) => glue === undefined).length;
const TEXT = "The tide came in. ".repeat(30);
const WRAP = {
  en: (text) => text.replace(/(.{1,70})(?: |$)/g, "$1\n").trim(),
  "zh-hans": (text) => text.match(/.{1,35}/g).join("\n"),
};

test("a heading is found under a full line of a file with no blank lines", () => {
  for (const [tag, heading] of [
    ["en", (n) => `Chapter ${n}`],
    ["zh-hans", (n) => `第${n}章 渡海`],
  ]) {
    const all = paragraphsOf(tag).filter((text) => /[.。]$/.test(text));
    const book = all.flatMap((text, n) => [heading(n + 1), `  ${WRAP[tag](text)}`]);
    assert.equal(headingsIn(book).length, all.length, tag);
  }
});

test("a doubtful line is a heading only among its like", () => {
  const headings = ["第1章 你好，世界。", "第2章 渡海", "第3章 灯塔", "第4章重生，归来"];
  const prose = ["第一回合他就输了！", "第二节课是数学", "他说 第2章 写得不好"];
  assert.deepEqual(headingsIn(headings.flatMap((heading) => [heading, TEXT, ...prose.splice(0, 1)])), headings);
});

test("parts do not hide chapters that are only numbered, and a table of contents makes none", () => {
  const parts = [1, 2, 3].flatMap((n) => [`PART ${n}`, "I", TEXT, "II", TEXT]);
  assert.equal(headingsIn(parts).length, 9);
  const chapters = (under) => [1, 2, 3].flatMap((n) => [`CHAPTER ${n}.`, under]);
  assert.equal(headingsIn([...chapters("The Ferry"), ...chapters(TEXT)]).length, 3);
});

test("a margin starts no paragraph, and verse that stops at commas keeps its lines", () => {
  const all = paragraphsOf("en");
  assert.equal(count(all.map((text) => `${WRAP.en(text).replace(/^/gm, "    ")}\n`)), all.length);
  assert.equal(count(Array(12).fill("船从雾里回来的时候灯塔还没有睡着呢朋友，")), 12);
});
