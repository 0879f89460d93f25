// Edits, erasures and the user's decisions in any order, with a model that copies words from all that it is shown.
import assert from "node:assert/strict";
import { test } from "node:test";
import { dice } from "../support/dice.js";
import { withLlm } from "../support/facts.js";
import { filesHolding } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const SEEDS = Number(process.env.PURRSIST_TEST_SEEDS ?? 4);
const STEPS = 60;
const MARKER = /zq[a-j]+qz/g;
/** A number in letters, which the check on numbers leaves alone. */
const spelt = (n) => [...String(n)].map((digit) => "abcdefghij"[digit]).join("");
/** Each fact is about one thing, which its text keeps whatever else it loses. */
const thingOf = (text) => text.match(/thing[a-j]+x/)?.[0];

function copyingModel({ below, pick }) {
  const answers = {
    extraction(task) {
      const seen = JSON.stringify(task).match(MARKER) ?? [];
      const copied = () => (below(3) === 0 && pick(seen)) || "";
      const stating = task.messages.filter(({ n, text }) => n && thingOf(text));
      const facts = stating.map(({ n, text }) => ({
        quote: text,
        text: `User keeps ${thingOf(text)} ${copied()}`,
        sources: [n],
        topic: `topic ${copied()}`,
        category: `kind ${copied()}`,
        triples: [["User", `keeps ${copied()}`, thingOf(text)]],
      }));
      return { facts: [...facts, { text: `Nobody said ${seen.join(" ")}`.slice(0, 200), quote: "never said" }] };
    },
    arbitration: ({ cases }) => ({
      decisions: cases.flatMap(({ n, new: text, known }) => {
        const same = known.find((fact) => thingOf(fact.text) === thingOf(text));
        return same ? { n, op: "NOOP", id: same.id } : [];
      }),
    }),
    summary: (task) => ({ summary: JSON.stringify(task).match(MARKER)?.join(" ") ?? "Nothing." }),
  };
  return { intercept: ({ kind, task }) => ({ content: JSON.stringify(answers[kind](task)) }) };
}

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`no erased word survives, and no decision is lost (seed ${seed})`, async (t) => {
    const { below, pick } = dice(seed);
    const path = temporaryFolder();
    const { memory } = await withLlm(t, copyingModel(dice(seed + 1000)), { storage: { path }, llm: { batchSize: 6 } });
    /** Each message, with its thing and every marker that it has held. */
    const messages = new Map();
    /** For each thing about which the user has decided: the messages that stated it then, and what must hold. */
    const decided = new Map();
    let count = 0;
    const words = (thing) => (
      count++,
      { text: `${thing ? `I keep ${thing}` : "Small talk"} zq${spelt(count)}qz`, marker: `zq${spelt(count)}qz` }
    );
    const allFacts = async () => (await memory.list({ kinds: ["fact"], ended: true, limit: 10_000 })).items;

    async function add(thing, conversation) {
      const { text, marker } = words(thing);
      await memory.add(
        { id: marker.slice(2, -2), role: thing || below(2) ? "user" : "assistant", content: text },
        { conversation },
      );
      messages.set(marker.slice(2, -2), { thing, markers: [marker] });
    }
    const decisions = [
      ({ id }) => memory.update(id, { immutable: true }).then(() => ({ immutable: true })),
      ({ id }) => memory.update(id, { metadata: { seed } }).then(() => ({ metadata: { seed } })),
      ({ id }) => memory.retire(id).then(() => ({ ending: "retired" })),
      ({ id, text }) => memory.update(id, { text: `User sold ${thingOf(text)}` }).then(({ text }) => ({ text })),
      ({ id }) => memory.delete(id).then(() => undefined),
    ];
    const actions = [
      () => add(`thing${spelt(count)}x`, `chat-${below(2)}`),
      () => add(undefined, `chat-${below(2)}`),
      (_, { thing }) => decided.has(thing) || add(thing, `chat-${below(2)}`),
      async (id, message) => {
        const { text, marker } = words(message.thing);
        await memory.update(id, { text });
        message.markers.push(marker);
      },
      async (id, { markers }) => {
        await memory.delete(id);
        messages.delete(id);
        for (const marker of markers) assert.deepEqual(filesHolding(path, marker), [], marker);
      },
      async () => {
        await memory.flush();
        const all = await allFacts();
        const isAlone = ({ text }) => all.filter((other) => thingOf(other.text) === thingOf(text)).length === 1;
        const fact = pick(all.filter((fact) => isAlone(fact) && !decided.has(thingOf(fact.text))));
        if (fact) decided.set(thingOf(fact.text), { ...fact, holds: await pick(decisions)(fact) });
      },
      () => (below(4) ? memory.flush() : memory.rebuildFacts()),
    ];

    // Long enough for summaries.
    for (let n = 0; n < 44; n++) await add(n % 4 ? undefined : `thing${spelt(count)}x`, "chat-0");
    for (let step = 0; step < STEPS; step++) await pick(actions)(...pick([...messages]));
    await memory.flush();

    const all = await allFacts();
    assert.ok(decided.size > 0);
    for (const [thing, { id, sources, holds }] of decided) {
      const about = all.filter(({ text }) => thingOf(text) === thing);
      const isLeft = holds !== undefined && sources.some((source) => messages.has(source));
      assert.deepEqual(
        about.map((fact) => fact.id),
        isLeft ? [id] : [],
        thing,
      );
      if (isLeft) assert.deepEqual({ ...about[0], ...holds }, about[0]);
    }
    const stated = [...messages.values()].map(({ thing }) => thing).filter((thing) => thing && !decided.has(thing));
    assert.deepEqual(
      stated.filter((thing) => !all.some(({ text }) => thingOf(text) === thing)),
      [],
    );
  });
}
