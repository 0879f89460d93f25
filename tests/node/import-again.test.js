// Importing a file that is, or only looks like, one that was imported before.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { FILES, LISBON, WITH_SKIPS } from "../formats/imported.js";
import { everything, fresh, imported, json, lines, reply, turns, user, why } from "../support/importing.js";
import { listed } from "../support/memory.js";

/** The texts of each conversation, as one string each. */
async function chats(memory) {
  const all = new Map();
  for (const { conversation, text } of await everything(memory)) {
    all.set(conversation, [...(all.get(conversation) ?? []), text]);
  }
  return [...all.values()].map((texts) => texts.join(" ")).toSorted();
}

const chat = (words) => turns(...words.split(" "));

test("files that open alike are conversations of their own, and each may grow", async (t) => {
  for (const fields of [() => ({}), (n) => ({ id: `file-${n}` }), (n) => ({ date: `2024-01-0${n + 1}` })]) {
    const memory = await fresh(t);
    const said = ["Hi Hello Lisbon Noted", "Hi Hello Porto Noted", "Hi Hey", "Hi Hello Porto Really?"];
    const bring = async (words, n) => (await memory.import(json({ ...fields(n), messages: chat(words) }))).imported;
    for (const [n, words] of said.entries()) assert.equal(await bring(words, n), words.split(" ").length);
    assert.deepEqual(await chats(memory), said.toSorted());
    for (const [n, words] of said.entries()) {
      assert.deepEqual([await bring(words, n), await bring(`${words} Porto`, n), await bring(words, n)], [0, 1, 0]);
    }
    assert.deepEqual(await chats(memory), said.map((words) => `${words} Porto`).toSorted());
  }
});

test("a file of many conversations may gain one at its start, and have them in another order", async (t) => {
  const said = ["Hi Hello Lisbon", "Hi Hello Porto", "Hi Hello Faro"];
  const { memory } = await imported(t, lines(...said.slice(1).map(chat)));
  assert.equal((await memory.import(lines(...said.map(chat)))).imported, 3);
  assert.equal((await memory.import(lines(...said.toReversed().map(chat)), { scope: "other" })).imported, 0);
  assert.deepEqual(await chats(memory), said.toSorted());
});

test("conversations that share their instructions and their closing words stay apart", async (t) => {
  const system = { role: "system", content: "Brief." };
  const closing = ["Lisbon", "Porto"].map((city) => [system, ...chat(`${city} Noted Thanks Bye`)]);
  assert.equal((await chats((await imported(t, lines(...closing))).memory)).length, 2);

  const memory = await fresh(t);
  for (const city of ["Lisbon", "Porto"])
    await memory.import(json([{ ...system, at: "2024-01-01T10:00Z" }, user(city)]));
  assert.deepEqual(await chats(memory), ["Brief. Lisbon", "Brief. Porto"]);
});

test("conversations that span several batches stay whole and apart", async (t) => {
  const long = (topic, size) => [user("Hi"), ...Array.from({ length: size }, (_, n) => user(`${topic}${n}`))];
  const heavy = (topic) => [user("Hi"), user(topic + " ".repeat(600_000)), reply(`${topic}?`)];
  const files = [long("a", 1100), long("b", 700), heavy("c"), heavy("d")];
  const memory = await fresh(t);
  for (const file of [...files, ...files, long("b", 900)]) await memory.import(json(file));
  const sizes = (await memory.conversations()).map(({ messages }) => messages);
  assert.deepEqual(
    sizes.toSorted((a, b) => a - b),
    [3, 3, 901, 1101],
  );
});

test("a file that is corrected and imported again adds only what was skipped", async (t) => {
  const faults = [
    (message) => json({ ...message, at: "03/04/2024" }),
    (message) => json({ ...message, role: "narrator" }),
    (message) => json({ ...message, content: "" }),
    (message) => json({ ...message, content: "x".repeat(2 ** 20 + 1) }),
    (message) => json(message).replace(":", ""),
  ];
  for (const named of [{}, { thread_id: "trip" }]) {
    for (const isTimed of [true, false]) {
      const good = chat("Hi Hello yes Sure? yes Done").map((message, n) => {
        return { ...message, ...named, ...(isTimed && { at: `2024-03-04T10:0${n}Z` }) };
      });
      for (const [fault, at] of faults.flatMap((each) => [0, 1, 2, 5].map((n) => [each, n]))) {
        const file = good.map((message, n) => (n === at ? fault : json)(message)).join("\n");
        const { memory } = await imported(t, file);
        assert.deepEqual(
          why(await memory.import(lines(...good))),
          { already_here: 5 },
          `${fault} ${at} ${isTimed} ${json(named)}`,
        );
        assert.equal((await memory.conversations()).length, 1);
      }
    }
  }
});

test("a second file that continues a named conversation keeps the words that recur", async (t) => {
  const { memory } = await imported(t, json({ id: "trip", messages: chat("Book? Sure? yes Done") }));
  assert.equal((await memory.import(json({ id: "trip", messages: chat("Cancel? Sure? yes Done") }))).imported, 4);
});

test("a reworded message arrives alone, and what was erased after it stays erased", async (t) => {
  for (const fields of [{}, { id: "trip" }]) {
    const file = (city) => json({ ...fields, messages: chat(`Hi Hello ${city} Lovely 4821 Noted Bye`) });
    const { memory, items } = await imported(t, file("Gent"));
    await memory.delete(items[4].id);
    assert.deepEqual(why(await memory.import(file("Ghent"))), { already_here: 5, erased: 1 });
    assert.deepEqual(await chats(memory), ["Hi Hello Gent Lovely Noted Bye Ghent"]);
  }
});

test("what was erased stays out of a copy that goes another way, and the app's own messages part nothing", async (t) => {
  const { memory, items } = await imported(t, json(chat("Hi 4821 Lisbon")));
  await memory.delete(items[1].id);
  await memory.add("Later", { conversation: items[0].conversation });
  for (const words of ["Hi 4821 Porto", "Hi 4821 Porto", "Hi 4821 Lisbon Bye"]) await memory.import(json(chat(words)));
  assert.deepEqual(await chats(memory), ["Hi Lisbon Later Bye", "Hi Porto"]);
});

const SUPPORT = ["Hi", "Hello! How can I help?", "Cancel my order 17", "Done.", "Thanks", "You're welcome!"];

test("chats that share their stock lines stay apart and whole, in one file or in several", async (t) => {
  const weather = ["Hi", "Hello!", "Weather in Oslo?", "Snow.", "Thanks", "You're welcome!", "Bye"];
  for (const said of [
    [SUPPORT, SUPPORT.with(2, "Delete my account"), SUPPORT.with(2, "Cancel my order 18")],
    [SUPPORT.slice(2), SUPPORT.slice(2).with(0, "Delete my account")],
    [weather, weather.with(2, "Capital of Peru?").with(3, "Lima."), weather.with(2, "Weather in Riga?")],
  ]) {
    const lists = said.map((texts) => turns(...texts));
    for (const files of [lists.map((list) => json(list)), [lines(...lists)]]) {
      const memory = await fresh(t);
      for (const file of [...files, ...files]) await memory.import(file);
      assert.deepEqual(await chats(memory), said.map((texts) => texts.join(" ")).toSorted());
    }
  }
});

test("two chats of one file are two, however little they differ", async (t) => {
  const filler = Array.from({ length: 600 }, (_, n) => user(`Line ${n}`));
  const { memory } = await imported(t, lines(chat("Tom Done Thanks"), filler, chat("Tim Done Thanks")));
  assert.equal((await memory.conversations()).length, 3);
});

test("a typo that is fixed anywhere adds one message beside the old wording, and the file may change again", async (t) => {
  for (const [good, typo] of [
    [["My dog is Rex", "Nice name", "He is a beagle", "Lovely", "He is four", "Great"], (text, x) => text + x],
    [["我家的狗叫小白", "这个名字真好", "它今年刚满周岁", "真是可爱极了"], (text, x) => x + text.slice(1)],
  ]) {
    for (const at of good.keys()) {
      const system = { role: "system", content: "Brief." };
      const file = (texts) => lines([system, ...chat("Other chat")], [system, ...turns(...texts)]);
      const [first, second] = ["x", "y"].map((letter) => good.with(at, typo(good[at], letter)));
      const { memory } = await imported(t, file(first));
      const counts = [];
      for (const texts of [second, good, good, first, [...good, "Bye"]])
        counts.push((await memory.import(file(texts))).imported);
      assert.deepEqual(counts, [1, 1, 0, 0, 1], good[at]);
      const whole = ["Brief.", ...first, second[at], good[at], "Bye"].join(" ");
      assert.deepEqual(await chats(memory), ["Brief. Other chat", whole].toSorted());
    }
  }
});

test("fixing the first message brings back nothing that was erased", async (t) => {
  const file = (first) => json(turns(first, "Nice name", "My PIN is 4821", "Noted"));
  const { memory, items } = await imported(t, file("My dgo is Rex"));
  await memory.delete(items[2].id);
  assert.deepEqual(why(await memory.import(file("My dog is Rex"))), { already_here: 2, erased: 1 });
  await memory.delete(items[0].id);
  assert.equal((await memory.import(file("My dog is Rex"))).imported, 0);
  assert.deepEqual(await chats(memory), ["Nice name Noted My dog is Rex"]);
});

test("the same words on another day are another conversation", async (t) => {
  const memory = await fresh(t);
  for (const date of ["2024-01-01", "2024-01-02"]) await memory.import(json({ date, messages: chat("Walked Good") }));
  assert.deepEqual(await chats(memory), ["Walked Good", "Walked Good"]);
});

test("a typo that is fixed in what the first release imported adds one message, and none that was erased", async (t) => {
  for (const [n, from, to] of [
    [0, "Hi", "Hi!"],
    [0, "Hello", "Hallo"],
    [0, "Noted", "Notes"],
    [1, "Hello", "Hallo"],
    [4, '"Dated"', '"Dates"'],
  ]) {
    const memory = await fresh(t);
    await memory.import(readFileSync(new URL("../formats/1/imported.jsonl", import.meta.url)));
    const count = (await memory.conversations()).length;
    const bring = async () => (await memory.import(FILES[n].replace(from, to))).imported;
    assert.deepEqual([await bring(), await bring(), (await memory.conversations()).length], [1, 0, count], to);
    assert.doesNotMatch((await listed(memory)).join(), /secret/);
  }
});

test("a correction brings back nothing that the first release stored after a message which it skipped", async (t) => {
  for (const [from, to] of [
    ["Morning", "Mornin"],
    ["Sunny", "Sunnny"],
  ]) {
    const memory = await fresh(t);
    await memory.import(readFileSync(new URL("../formats/1/imported-with-skips.jsonl", import.meta.url)));
    const report = await memory.import(WITH_SKIPS.replace(from, to));
    assert.deepEqual(why(report), { already_here: 2, erased: 1, no_text: 1, unreadable_time: 1 });
    assert.deepEqual(await chats(memory), ["Morning Sunny Goodbye".replace(from, `${from} ${to}`)]);
  }
});

test("what the first release imported is not imported again, and what was erased from it stays erased", async (t) => {
  const memory = await fresh(t);
  await memory.import(readFileSync(new URL("../formats/1/imported.jsonl", import.meta.url)));
  const before = await everything(memory);
  assert.ok(before.length > FILES.length);
  for (const file of FILES) assert.equal((await memory.import(file)).imported, 0, file);
  assert.deepEqual(await everything(memory), before);

  const grown = JSON.parse(FILES[4]);
  grown.messages.push(reply("And more"));
  assert.equal((await memory.import(json(grown))).imported, 1);
  assert.ok((await chats(memory)).includes("Dated Dated again And more"));
  await memory.import(json([...LISBON.slice(0, 3), reply("Another answer")]));
  assert.doesNotMatch((await listed(memory)).join(), /secret/);
});
