// Entities and their relations, which come with the facts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { factOf, say, withLlm } from "../support/facts.js";
import { addFiller } from "../support/filler.js";
import { factsFrom, rivals } from "../support/llm.js";
import { filesHolding, found, realModel, texts } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

function statement(said, text, [subject, relation, object], { at = "2025-02-01", aliases = {} } = {}) {
  const entities = [subject, object].filter((name) => name !== "User");
  const fact = {
    text,
    entities: entities.map((name) => ({ name, aliases: aliases[name] ?? [] })),
    triples: [{ subject, relation, object }],
  };
  return { said, at, text, fact };
}

const SISTER = statement(
  "My sister is Marguerite, or Margo.",
  "User's sister is Marguerite, or Margo",
  ["User", "sister", "Marguerite"],
  { aliases: { Marguerite: ["Margo"] } },
);
const HUSBAND = statement("Margo's husband is Tobias.", "Margo's husband is Tobias", ["Margo", "husband", "Tobias"]);
const JOB = statement("Tobias works at Halvorsen.", "Tobias works at Halvorsen", ["Tobias", "works at", "Halvorsen"]);
const NEW_JOB = statement(
  "Tobias works at Brightwell now.",
  "Tobias works at Brightwell now",
  ["Tobias", "works at", "Brightwell"],
  { at: "2025-09-01" },
);
const OTHERS = ["Anouk", "Dmitri", "Ifeoma", "Joaquin", "Keiko", "Lars", "Noor", "Pilar", "Ravi", "Sunniva"].map(
  (name) =>
    statement(`${name} works at ${name}co.`, `${name} works at ${name}co`, [name, "works at", `${name}co`], {
      at: "2025-03-01",
    }),
);

const script = {
  extract: factsFrom(Object.fromEntries([SISTER, HUSBAND, JOB, NEW_JOB, ...OTHERS].map((it) => [it.said, it.fact]))),
  decide: rivals({ [NEW_JOB.text]: JOB.text }),
};

async function family(t, options) {
  const { llm, memory } = await withLlm(t, script, options);
  const ids = [];
  for (const said of [SISTER, HUSBAND, JOB]) ids.push(await say(memory, said));
  return { llm, memory, ids };
}

const edges = async (memory, options) =>
  (await memory.graph(options)).edges.map((edge) => `${edge.subject} ${edge.relation} ${edge.object}`).toSorted();
const MARRIAGE = "Marguerite husband Tobias";

test("an alias joins facts under one entity, and each edge names its fact", async (t) => {
  const { memory } = await family(t);
  const [sister, husband] = [await factOf(memory, SISTER.text), await factOf(memory, HUSBAND.text)];
  const entities = await memory.entities();
  const { aliases, facts } = entities.find(({ name }) => name === "Marguerite");
  assert.deepEqual([aliases, facts.toSorted()], [["Margo"], [sister.id, husband.id].toSorted()]);
  assert.ok(!entities.some(({ name }) => name === "Margo"));
  const edge = (await memory.graph()).edges.find(({ relation }) => relation === "husband");
  assert.deepEqual([edge.subject, edge.fact, edge.validFrom], ["Marguerite", husband.id, husband.validFrom]);
});

for (const [name, embedder] of [
  ["with vectors", realModel],
  ["by keywords alone", false],
]) {
  test(`a question two steps away joins the facts, among others who also work somewhere, ${name}`, async (t) => {
    const { memory } = await family(t, { embedder });
    await addFiller(memory);
    for (const { said, at } of OTHERS) await memory.add(said, { at, conversation: said });
    await memory.flush();
    const question = "Where does my sister's husband work?";
    const best = await found(memory, question, { kinds: ["fact"], limit: 3 });
    assert.deepEqual(best.toSorted(), texts([SISTER, HUSBAND, JOB]).toSorted());
    assert.match((await memory.context(question, { tokens: 400 })).text, /Halvorsen/);
  });
}

test("around and depth cut the graph down to one entity's surroundings", async (t) => {
  const { memory } = await family(t);
  assert.deepEqual(await edges(memory, { around: "Halvorsen", depth: 1 }), ["Tobias works at Halvorsen"]);
  assert.deepEqual(await edges(memory, { around: "halvorsen", depth: 2 }), [MARRIAGE, "Tobias works at Halvorsen"]);
  assert.ok((await edges(memory, { around: "Margo", depth: 1 })).includes(MARRIAGE));
  assert.deepEqual(await memory.graph({ around: "Nobody" }), { entities: [], edges: [] });
});

test("an edge ends with its fact, and is still there for the time when it held", async (t) => {
  const { memory } = await family(t);
  await say(memory, NEW_JOB);
  const jobs = async (options) => (await edges(memory, options)).filter((edge) => edge.includes("works"));
  assert.deepEqual(await jobs(), ["Tobias works at Brightwell"]);
  assert.deepEqual(await jobs({ asOf: "2025-06-01" }), ["Tobias works at Halvorsen"]);
  const ended = (await memory.graph({ ended: true })).edges.find(({ object }) => object === "Halvorsen");
  assert.match(ended.validTo, /^2025-09-01/);
});

test("an entity is seen only in its scope, and is erased with its message", async (t) => {
  const path = temporaryFolder();
  const { memory } = await withLlm(t, script, { storage: { path } });
  const id = await say(memory, JOB, { scope: "novel" });
  assert.deepEqual(
    [await memory.entities(), await edges(memory, { scope: "novel" })],
    [[], ["Tobias works at Halvorsen"]],
  );
  await memory.delete(id);
  assert.deepEqual([await memory.entities({ allScopes: true }), filesHolding(path, "alvorsen")], [[], []]);
});
