// Files that hold several users or one page of many, and the expiry of Mem0's memories.
import assert from "node:assert/strict";
import { test } from "node:test";
import { everything, fresh, imported, json, lines, user, why } from "../support/importing.js";
import { found, refused } from "../support/memory.js";

const memories = (count, fields, from = 0) =>
  Array.from({ length: count }, (_, n) => ({ id: `m${from + n}`, memory: `Owns parcel ${from + n}`, ...fields }));

test("a Mem0 file with several users is refused by their names, and nothing is stored", async (t) => {
  const results = [...memories(1200, { user_id: "ana" }), ...memories(1, { userId: 7 }, 2000)];
  for (const file of [json({ results }), json(results), lines(...results)]) {
    const memory = await fresh(t);
    await refused(memory.import(file), "invalid_argument", /several users: "7", "ana".*options\.fromUser/);
    assert.deepEqual(await everything(memory), []);
  }
});

test("only the chosen user's memories arrive, and the others are counted but not quoted", async (t) => {
  const file = json([
    { id: "a", memory: "Likes tea", user_id: "ana" },
    { id: "b", memory: "Has asthma", user_id: "bo" },
    { id: "c", memory: "Speaks in rhyme", agent_id: "bard" },
  ]);
  const { memory, report, texts } = await imported(t, file, { fromUser: "ana" });
  assert.deepEqual([texts, why(report)], [["Likes tea", "Speaks in rhyme"], { other_user: 1 }]);
  assert.doesNotMatch(json(report), /asthma/);
  await refused(memory.import(file, { fromUser: "anna" }), "invalid_argument", /who are: "ana", "bo"/);
  await refused(memory.import(json([user("Hi")]), { fromUser: "ana" }), "invalid_argument", /names no users/);
});

test("the export of a Claude team needs a user too", async (t) => {
  const chat = (uuid) => ({ uuid, account: { uuid }, chat_messages: [{ sender: "human", text: `I am ${uuid}` }] });
  const file = json([chat("ana"), chat("bo")]);
  const memory = await fresh(t);
  await refused(memory.import(file), "invalid_argument", /several users: "ana", "bo"/);
  assert.deepEqual(await everything(memory), []);
  assert.deepEqual((await imported(t, file, { fromUser: "bo" })).texts, ["I am bo"]);
});

test("the report tells when a file is only some pages of a result", async (t) => {
  const next = "https://example.com/v3/memories/?page=2";
  const pages = [
    { count: 250, next, results: memories(100) },
    { count: 250, next: null, results: memories(150, {}, 100) },
  ];
  const notes = async (file) => (await imported(t, file)).report.notes?.join();
  assert.match(await notes(json(pages[0])), /only 100 of 250/);
  assert.match(await notes(json(pages[1])), /only 150 of 250/);
  assert.match(await notes(json({ next, results: memories(2) })), /one page/);
  assert.match(await notes(json({ has_more: true, data: [user("Hi")] })), /one page/);
  for (const whole of [lines(...pages), json(pages)]) assert.equal(await notes(whole), undefined);
});

test("a memory holds through its day of expiry, and keeps all its categories", async (t) => {
  const day = (ago) => new Date(Date.now() + (8 - 24 * ago) * 3_600_000).toISOString().slice(0, 10);
  const { memory, items } = await imported(
    t,
    json([
      { id: "a", memory: "Ticket for today", expiration_date: day(0), categories: ["travel", "money"] },
      { id: "b", memory: "Ticket for yesterday", expiration_date: day(1) },
      { id: "c", memory: "Ticket for later", metadata: { expiration_date: "2999-01-01" } },
      { id: "d", memory: "Ticket until noon", expirationDate: "2999-01-01T12:00:00Z" },
    ]),
  );
  assert.deepEqual(
    ["c", "d"].map((id) => items.find((item) => item.id === `mem0:${id}`).expiresAt),
    ["2999-01-01T15:59:59.999Z", "2999-01-01T12:00:00.000Z"],
  );
  assert.ok((await found(memory, "ticket")).includes("Ticket for today"));
  assert.ok(!items.some(({ text }) => text.includes("yesterday")));
  assert.deepEqual(items[0].metadata.categories, ["travel", "money"]);
});
