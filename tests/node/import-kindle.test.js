// The dates that Kindles write, and highlights that were resized.
import assert from "node:assert/strict";
import { test } from "node:test";
import { clipping } from "../support/exports.js";
import { imported, why } from "../support/importing.js";
import { listed } from "../support/memory.js";

test("a date is read however a Kindle's language and firmware write it", async (t) => {
  for (const [added, at] of [
    ["添加于 2012年11月6日 星期二 下午03时27分05秒 GMT+08:00", "2012-11-06T07:27:05"],
    ["新增於 2012年11月6日 星期二 中午12時07分05秒", "2012-11-06T04:07:05"],
    ["添加于 2012年11月6日星期二 上午12时07分05秒 格林尼治标准时间+0100", "2012-11-05T23:07:05"],
    ["追加日： 2013年6月17日 (月曜日) 20時31分09秒 JST", "2013-06-17T12:31:09"],
    ["2019년 5월 6일 월요일 오후 9시 07분 44초", "2019-05-06T13:07:44"],
    ["Adicionado: segunda-feira, 6 de maio de 2019 21h07min44s", "2019-05-06T13:07:44"],
    ["Adicionado: quarta-feira, 1º de maio de 2019 21h07min44s GMT-03:00", "2019-05-02T00:07:44"],
    ["Ajouté le lundi 6 mai 2019 21 h 07 GMT+02:00", "2019-05-06T19:07:00"],
    ["Añadido el lunes 6 de mayo de 2019 21H07' GMT+02:00", "2019-05-06T19:07:00"],
    ["Añadido el lunes, 6 de mayo de 2019 9:07:44 p.\u00a0m.", "2019-05-06T13:07:44"],
    ["Hinzugefügt am Montag, 7. Jänner 2019 4.46 Uhr GMT+01:00", "2019-01-07T03:46:00"],
    ["Hinzugefügt am Montag, 6. Mai 2019 um 12:07:44 Uhr", "2019-05-06T04:07:44"],
    ["Aggiunto il lunedì 6 maggio 19, 21.07.44", "2019-05-06T13:07:44"],
    ["Added on Monday, 6 May 19 21:07:44 Greenwich Mean Time", "2019-05-06T21:07:44"],
    ["Added on Monday, May 06, 2019, 09:07 PM", "2019-05-06T13:07:00"],
    ["Added on Monday, 6 May 2019", "2019-05-05T16:00:00"],
  ]) {
    const { items } = await imported(t, clipping("Book", `Highlight Loc. 9 | ${added}`, "Words"));
    assert.equal(items[0]?.at, `${at}.000Z`, added);
  }
  const { report } = await imported(t, clipping("Book", "Highlight Loc. 9 | Added on 31 June 2019 21h07", "Words"));
  assert.deepEqual(why(report), { unreadable_time: 1 });
});

const mark = (where, text, { book = "Tides", kind = "Highlight", when = "March 2, 2026 1:00:00 PM" } = {}) =>
  clipping(book, `Your ${kind} on ${where} | Added on ${when}`, text);

const SHORT = mark("Location 1024-25", "The sea keeps no diary.");
const LONG = mark("Location 1024-27", "The sea keeps no diary. It has tides instead.");
const MOVED = mark("Location 1026-1029", "It has tides instead. They are enough.");

test("a highlight that was resized is stored once, at its last size", async (t) => {
  const between = mark("Location 5", "Elsewhere.");
  for (const [file, last] of [
    [[SHORT, between, LONG], "The sea keeps no diary. It has tides instead."],
    [[LONG, between, SHORT], "The sea keeps no diary."],
    [[SHORT, between, LONG, MOVED], "It has tides instead. They are enough."],
    [[SHORT, between, LONG, SHORT], "The sea keeps no diary."],
    [[mark("page 3", "海不写"), between, mark("page 3-4", "海不写日记。")], "海不写日记。"],
  ]) {
    const { report, texts } = await imported(t, file.join(""));
    assert.deepEqual([texts, why(report)], [[last, "Elsewhere."], { other_branch: file.length - 2 }]);

    const { memory } = await imported(t, file[0]);
    for (const n of [...file.keys(), 0, file.length]) await memory.import(file.slice(0, n + 1).join(""));
    assert.deepEqual((await listed(memory)).toSorted(), [last, "Elsewhere."].toSorted());
  }
});

test("neighbours, notes and the same words in another place or book are no sizes of a highlight", async (t) => {
  const others = [
    mark("Location 1025-26", "It has tides instead."),
    mark("Location 1025", "The sea", { kind: "Note" }),
    mark("Location 2000", "The sea"),
    mark("Location 1024", "The sea", { book: "Waves" }),
  ];
  assert.equal((await imported(t, SHORT + others.join(""))).texts.length, 5);
});

test("a highlight loses words only to a correction that follows at once and keeps an edge", async (t) => {
  const whole = "The sea keeps no diary. It has tides instead.";
  const [soon, later] = ["March 2, 2026 1:02:00 PM", "March 2, 2032 1:00:00 PM"];
  for (const [text, when, isResize] of [
    ["tides", later, false],
    ["tides", soon, false],
    ["The", soon, false],
    ["no diary. It has tides", soon, false],
    ["The sea keeps no diary.", later, false],
    ["It has tides instead. They are enough.", later, false],
    ["It has tides instead.", soon, true],
    [`So. ${whole} Yes.`, soon, true],
    [`${whole} They are enough.`, later, true],
  ]) {
    const { memory } = await imported(t, LONG);
    await memory.import(LONG + mark("Location 1025", text, { when }));
    assert.deepEqual(await listed(memory), isResize ? [text] : [whole, text], `${text} ${when}`);
  }
});

test("resizing neither brings back a highlight that was erased nor undoes an edit", async (t) => {
  const erased = await imported(t, SHORT);
  await erased.memory.delete(erased.items[0].id);
  assert.equal((await erased.memory.import(SHORT + LONG)).imported, 0);

  const edited = await imported(t, SHORT);
  await edited.memory.update(edited.items[0].id, { text: "My own words." });
  await edited.memory.import(SHORT + LONG);
  assert.ok((await listed(edited.memory)).includes("My own words."));
});
