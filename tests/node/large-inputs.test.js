import assert from "node:assert/strict";
import { test } from "node:test";
import { addFiller, fillerTexts } from "../support/filler.js";
import { found, open } from "../support/memory.js";

test("a detail at the end of a 20,000-word message is found, with the passage that holds it", async (t) => {
  const memory = await open(t);
  await addFiller(memory);
  const sentences = [];
  for (let n = 0, words = 0; words < 20_000; n++) {
    sentences.push(fillerTexts[(n * 37 + Math.floor(n / 50)) % fillerTexts.length]);
    words += sentences.at(-1).split(" ").length;
  }
  const long = `${sentences.join(" ")}\nOne last thing: the spare key to the boathouse hangs behind the barometer.`;
  const { ids } = await memory.add(long, { conversation: "pasted" });
  await memory.idle();

  const question = "Where is the spare boathouse key?";
  const [first] = (await memory.search(question)).results;
  assert.equal(first.id, ids[0]);
  assert.match(first.passage ?? first.text, /behind the barometer/);
  assert.ok((first.passage ?? first.text).length < 2000, "the passage is a small part of the message");
  assert.equal((await memory.get(ids[0])).content, long);
  assert.match((await memory.context(question, { tokens: 500 })).text, /behind the barometer/);
});

test("a filter that 3 of 5,000 messages pass returns those 3, whatever is asked", async (t) => {
  const memory = await open(t);
  const wanted = new Map([
    [17, "Anne is persuaded to break off the engagement."],
    [2500, "Louisa falls from the sea wall."],
    [4998, "The captain leaves a letter on the desk."],
  ]);
  const subjects = ["rain", "rent", "soup", "bus", "garden", "printer", "dentist"];
  await memory.add(
    Array.from({ length: 5000 }, (_, n) => ({
      role: "user",
      content: wanted.get(n) ?? `${subjects[n % subjects.length]} ${n}`,
      metadata: { book: wanted.has(n) ? "Persuasion" : "Diary" },
    })),
  );
  const expected = [...wanted.values()].toSorted();
  const search = async (query) =>
    (await found(memory, query, { filter: { metadata: { book: "Persuasion" } } })).toSorted();

  assert.deepEqual(await search("rain in the garden"), expected, "while vectors are still being made");
  await memory.idle();
  for (const query of ["rain in the garden", "Who wrote the letter?", "zzyzx"]) {
    assert.deepEqual(await search(query), expected, query);
  }
});
