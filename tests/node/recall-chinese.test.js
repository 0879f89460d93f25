// Recall in Chinese with no LLM and the default model, which cannot read it. Each script has one memory, in which
// every case is buried among the filler and the other cases.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { openMemory } from "purrsist";
import { CHINESE_CASES } from "../support/chinese-cases.js";
import { addFiller, fillerExchanges } from "../support/filler.js";
import { found, open, realModel } from "../support/memory.js";

const now = "2026-06-20T12:00:00+08:00";
const turns = (texts) => texts.map((content, n) => ({ role: n % 2 === 0 ? "user" : "assistant", content }));

function assertInOrder(text, parts) {
  const places = parts.map((part) => text.indexOf(part));
  assert.ok(places[0] >= 0 && places.every((place, n) => n === 0 || place > places[n - 1]), text);
}

/** Each conversation's date and messages. */
const story = (said) => [
  ["2025-03-09", said.music],
  ["2025-05-17", turns(said.moves)],
  ["2025-07-02", turns(said.whereToEat)],
  ...said.instruments.map((text, n) => [`2025-0${n + 2}-11`, text]),
  ["2026-02-03", said.cameras[0]],
  ["2026-05-28", said.cameras[1]],
  ["2026-01-17", said.outings[0]],
  ["2026-04-09", said.outings[1]],
  ["2025-09-01", said.jars[0]],
  ["2025-10-01", said.jars[1]],
  ["2025-12-01", said.move[0]],
  ["2026-05-01", said.move[1]],
  ...Object.values(said.tokens).map((text) => ["2025-08-01", text]),
  ["2026-03-15", said.swim],
  ["2025-04-04", said.desks[0]],
  ["2026-06-01", said.desks[1]],
];

for (const [script, said] of Object.entries(CHINESE_CASES)) {
  describe(script, () => {
    let memory;
    const context = async (query, options) => (await memory.context(query, { now, ...options })).text;
    const first = async (query, options) => (await found(memory, query, { now, ...options }))[0];

    before(async () => {
      memory = await openMemory({ storage: "memory", embedder: realModel, timeZone: "Asia/Shanghai" });
      await addFiller(memory, script);
      for (const [n, [at, messages]] of story(said).entries()) {
        await memory.add(messages, { conversation: `story-${n}`, at });
      }
      await memory.idle();
    });

    after(() => memory.close());

    test("a name dropped in the middle of a long message is found first", async () => {
      assert.equal(await first(said.playlist), said.music);
    });

    test("the reply to a move is recalled although nobody named the game", async () => {
      const top = await found(memory, said.nextMove, { now, limit: 3 });
      assert.ok(top.includes(said.moves[5]), top.join(" / "));
      assertInOrder(await context(said.nextMove), said.moves.slice(4, 6));
    });

    test("who spoke counts", async () => {
      for (const question of said.recommended) assert.equal(await first(question), said.whereToEat[1], question);
      assert.equal(await first(said.toldYou), said.whereToEat[0]);
    });

    test("things of one kind are gathered from four conversations that never name the kind", async () => {
      assertInOrder(await context(said.howManyInstruments), said.instruments);
    });

    test("an earlier count and a later addition both come back, dated and in order", async () => {
      assertInOrder(await context(said.howManyCameras), ["2026-02-03", said.cameras[0], "2026-05-28", said.cameras[1]]);
    });

    test("of two like outings the one that is asked about comes first, with its date and today's", async () => {
      assert.equal(await first(said.howLongAgo), said.outings[0]);
      assertInOrder(await context(said.howLongAgo), ["2026-06-20", "2026-01-17", said.outings[0]]);
    });

    test("context names a size that nothing mentions, and not one that is stored in other numerals", async () => {
      for (const [question, size] of Object.entries(said.absentJars)) {
        assert.match(await context(question), new RegExp(`Nothing stored mentions "${size}"\\.`));
      }
      for (const question of said.storedJars) assert.doesNotMatch(await context(question), /Nothing stored mentions/);
    });

    test("confidence is low for what was never spoken of, and high for what was", async () => {
      for (const question of [...said.unknown, said.playlist, said.howManyCameras]) {
        const { confidence } = await memory.search(question, { now });
        assert.equal(confidence < 0.5, said.unknown.includes(question), `${question} ${confidence}`);
      }
    });

    test("statements and their correction come back dated and in order, whichever script asks", async () => {
      for (const { whereAndWhat } of Object.values(CHINESE_CASES)) {
        assertInOrder(await context(whereAndWhat), ["2025-12-01", said.move[0], "2026-05-01", said.move[1]]);
      }
    });

    test("an exact token with no space around it finds its own message first", async () => {
      for (const [token, text] of Object.entries(said.tokens)) assert.equal(await first(token), text);
    });

    test("'yesterday' in a message is found by the date that it meant", async () => {
      for (const question of said.thatDay) assert.equal(await first(question), said.swim, question);
      for (const [day, question] of Object.entries(said.thatDayFrom)) {
        assert.equal(await first(question, { now: day }), said.swim, question);
      }
    });

    test("'now' favours the latest statement, and 'first' the earliest", async () => {
      assert.deepEqual([await first(said.deskAtFirst), await first(said.deskNow)], said.desks);
    });

    test("a request brings the allergy that bears on it, and claims no ignorance", async () => {
      for (const request of said.dinner) {
        const text = await context(request, { tokens: 600 });
        assert.ok(text.includes(said.move[0]), text);
        assert.doesNotMatch(text, /Nothing/);
      }
    });

    test("the latest message of a chat is not recalled, and does not raise confidence", async () => {
      const question = { role: "user", content: said.unknown[0] };
      const earlier = await memory.context([question], { now });
      const { ids } = await memory.add([question], { conversation: "today" });
      await memory.idle();
      assert.deepEqual(await memory.context([question], { now }), earlier);
      assert.deepEqual(await memory.context(question.content, { now }), earlier);
      await memory.delete(ids[0]);
    });

    test("a detail at the end of a message of 30,000 characters is found, with the passage that holds it", async (t) => {
      const pasted = await open(t);
      const filler = fillerExchanges(script).flat().join("");
      const long = filler.repeat(Math.ceil(30_000 / filler.length)) + said.detail;
      await addFiller(pasted, script);
      const { ids } = await pasted.add(long, { conversation: "pasted" });
      await pasted.idle();
      const [{ id, passage }] = (await pasted.search(said.whereIsKey)).results;
      assert.equal(id, ids[0]);
      assert.ok(passage.endsWith(said.detail) && passage.length <= 160, passage);
      assert.ok((await pasted.context(said.whereIsKey, { tokens: 500 })).text.includes(said.detail));
    });

    test("a filter that 3 of 5,000 messages pass returns those 3, whatever is asked", async (t) => {
      const large = await open(t);
      const messages = Array.from({ length: 5000 }, (_, n) => ({ content: `${said.subjects[n % 5]}${n}` }));
      said.book.forEach((content, n) => (messages[17 + n * 2400] = { content, metadata: { book: said.title } }));
      await large.add(messages);
      for (const query of [said.subjects[0], said.playlist]) {
        const texts = await found(large, query, { filter: { metadata: { book: said.title } } });
        assert.deepEqual(texts.toSorted(), said.book.toSorted());
      }
    });
  });
}
