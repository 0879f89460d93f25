// Whatever a model answers, and whatever the user does meanwhile, some things always hold.
import assert from "node:assert/strict";
import { test } from "node:test";
import { dice } from "../support/dice.js";
import { withLlm } from "../support/facts.js";
import { filesHolding, open } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const SEEDS = Number(process.env.PURRSIST_TEST_SEEDS ?? 6);
const STEPS = 40;
const TOPICS = [
  ["live in", "lives in", ["Leeds", "Porto", "Ghent"]],
  ["work at", "works at", ["Halvorsen", "Brightwell"]],
  ["drive a", "drives a", ["Volvo", "Fiat", "Skoda"]],
];

const asFact = (text) => TOPICS.reduce((fact, [mine, theirs]) => fact.replace(`I ${mine}`, `User ${theirs}`), text);

/** A model that is right about half of the time, and otherwise wrong in every way that JSON allows. */
function erraticModel({ below, pick }) {
  const junk = () => pick([null, -1, 1e99, "", "Z", [], {}, [[1]], true, "__proto__"]);
  const often = (value) => (below(5) === 0 ? junk() : value);
  const facts = ({ messages }) =>
    messages.flatMap(({ n, text }) => {
      const names = text.match(/\w+/g).slice(-2);
      return [
        {
          text: often(asFact(text)),
          sources: often([below(4) ? n : below(9)]),
          entities: often([{ name: often(names[0]), aliases: often([names[1]]) }]),
          triples: often([{ subject: often("User"), relation: often("has"), object: often(names[1]) }]),
        },
        ...(below(4) ? [] : [pick([junk(), { text: "User is an astronaut", sources: [n] }])]),
      ];
    });
  const decisions = ({ cases }) =>
    cases.flatMap(({ n, known }) =>
      Array.from({ length: 1 + below(2) }, () => ({
        n: often(n),
        op: often(pick(["ADD", "UPDATE", "UPDATE", "DELETE", "NOOP", "ERASE"])),
        id: often(pick(known).id),
      })),
    );
  return {
    intercept({ kind, task }) {
      const answer = {
        extraction: () => ({ facts: facts(task) }),
        arbitration: () => ({ decisions: decisions(task) }),
      };
      const content = JSON.stringify(answer[kind]?.() ?? { summary: often(JSON.stringify(task)) });
      if (below(6)) return { content };
      return pick([
        { content: content.slice(0, below(content.length)), cut: true },
        { content: "No." },
        { content: JSON.stringify(junk()) },
      ]);
    },
  };
}

const all = async (memory, options) => (await memory.list({ limit: 10_000, allScopes: true, ...options })).items;
const standing = async (memory) =>
  (await all(memory, { kinds: ["fact"], ended: true })).map(({ id, text, validTo, sources }) => ({
    id,
    text,
    validTo,
    sources,
  }));
const settle = (memory) => memory.flush().catch((error) => assert.equal(error.code, "llm_failed", error.message));

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`wrong replies lose no message, change no immutable fact and can all be undone (seed ${seed})`, async (t) => {
    const { below, pick } = dice(seed);
    const path = temporaryFolder();
    const settings = { storage: { path }, llm: { batchSize: 3 } };
    const { memory, options } = await withLlm(t, erraticModel(dice(seed + 1000)), settings);
    const pinned = [];
    for (const [, theirs, values] of TOPICS.slice(0, 2)) {
      pinned.push(await memory.remember(`User ${theirs} ${values[0]}`, { immutable: true, at: "2024-06-01" }));
    }
    const { revision } = await memory.stats();

    /** Each message that should be there, with every marker that it has ever held. */
    const kept = new Map();
    const erased = [];
    const sentence = (step) => {
      const [mine, , values] = pick(TOPICS);
      const marker = below(2) ? `zq${step}qz` : undefined;
      return { text: `I ${mine} ${pick(values)}${marker ? ` ${marker}` : ""}`, markers: marker ? [marker] : [] };
    };
    for (let step = 0; step < STEPS; step++) {
      const [action, id, next] = [below(10), pick([...kept.keys()]), sentence(step)];
      if (action < 6 || !id) {
        const where = { conversation: `chat-${below(3)}`, scope: below(6) ? undefined : "game" };
        await memory.add({ id: `m${step}`, content: next.text, at: Date.UTC(2024, below(12), 1 + below(28)) }, where);
        kept.set(`m${step}`, next);
      } else if (action === 6) {
        await memory.update(id, { text: next.text });
        kept.set(id, { text: next.text, markers: [...kept.get(id).markers, ...next.markers] });
      } else if (action === 7) {
        await memory.delete(id);
        erased.push(...kept.get(id).markers);
        for (const marker of kept.get(id).markers) assert.deepEqual(filesHolding(path, marker), []);
        kept.delete(id);
      } else await settle(memory);
    }
    await settle(memory);

    const assertIntact = async (handle) => {
      const messages = await all(handle, { kinds: ["message"] });
      assert.deepEqual(
        new Map(messages.map(({ id, text }) => [id, text])),
        new Map([...kept].map(([id, { text }]) => [id, text])),
      );
      for (const { id, text, validFrom } of pinned) {
        const now = await handle.get(id);
        assert.deepEqual([now.text, now.validFrom, now.validTo, now.immutable], [text, validFrom, undefined, true]);
      }
    };
    await assertIntact(memory);
    for (const marker of erased) assert.deepEqual(filesHolding(path, marker), []);
    const derived = await standing(memory);
    assert.ok(derived.length > pinned.length, "the model got some facts through");
    assert.ok(
      derived.every(({ text, sources = [] }) => !/astronaut/.test(text) && sources.every((id) => kept.has(id))),
    );
    await memory.close();

    // With no LLM, nothing is derived again while changes are undone.
    const reopened = await open(t, { ...options, llm: undefined });
    assert.deepEqual(await standing(reopened), derived);
    const histories = await Promise.all(derived.map(({ id }) => reopened.history(id)));
    const verdicts = histories.flat().filter(({ by }) => by !== "user");
    for (const change of new Set(verdicts.map((entry) => entry.change))) {
      const undone = await reopened.revert({ change });
      for (const [n, { id }] of derived.entries()) {
        if (!histories[n].some((entry) => entry.change === change)) continue;
        assert.ok((await reopened.history(id)).every((entry) => entry.change !== change || entry.reverted));
      }
      // A message can confirm one fact twice, and stays its source when one of the two is undone.
      if (verdicts.some((entry) => entry.change === change && !["confirm", "refuse"].includes(entry.action))) {
        assert.notDeepEqual(await standing(reopened), derived, `change ${change} is undone`);
      }
      await reopened.revert({ change: undone.change });
      assert.deepEqual(await standing(reopened), derived, `change ${change} is made again`);
    }
    await assertIntact(reopened);
    await reopened.revert({ since: revision });
    assert.deepEqual((await standing(reopened)).map(({ id }) => id).toSorted(), pinned.map(({ id }) => id).toSorted());
    assert.equal((await reopened.stats()).messages, kept.size);
  });
}
