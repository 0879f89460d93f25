// Consolidation: each of its four parts, the dry run, undoing it, and running by itself.
import assert from "node:assert/strict";
import { text as readText } from "node:stream/consumers";
import { test } from "node:test";
import { openMemory } from "purrsist";
import { chat } from "../support/agent.js";
import { BEES, factOf, facts, LEEDS, PORTO, say, story, until, withLlm } from "../support/facts.js";
import { filesHolding, found, open, refused, texts } from "../support/memory.js";
import { run } from "../support/process.js";
import { root, temporaryFolder } from "../support/setup.js";

const options = { embedder: false, timeZone: "UTC" };
const NOTHING = { merged: [], condensed: [], profiled: [], unprofiled: [], moved: [] };
const textOf = async (memory, name, scope) =>
  (await memory.blocks({ name, scope })).find((block) => block.scope === scope)?.text;
const shown = async (memory) => (await memory.window("talk", { recall: { tokens: 0 } })).system;

const NOTES = ["Deploys go through Spinnaker", "The wiki is on Confluence", "Invoices are due monthly", "Use tabs"];
const fillBlock = (memory) => memory.editBlock("notes", { text: NOTES.join("\n"), limit: NOTES.join("\n").length });

/** Three summaries, each written when the conversation had outgrown a budget. */
async function summarise(memory) {
  for (let [n, made] = [0, 0]; made < 3; n += 10) {
    await memory.add(chat(10, n), { conversation: "talk" });
    made += (await memory.window("talk", { tokens: 2000 + 2000 * made })).compacted;
  }
}

test("facts that say the same are merged, and no others", async (t) => {
  const memory = await open(t, options);
  const distinct = ["Ann owes Bob", "Bob owes Ann", "Knows C#", "Knows C++", "Does not like tea", "🎉", "💀"];
  for (const text of distinct) await memory.remember(text);
  await memory.remember("User likes tea", { scope: "a" });
  const kept = await memory.remember("User likes tea", { at: "2024-01-01" });
  const repeat = await memory.remember("The user really likes tea.");
  assert.deepEqual((await memory.consolidate()).merged, [{ id: repeat.id, into: kept.id, text: repeat.text }]);
  assert.deepEqual(await facts(memory), [...distinct, kept.text].toSorted());
  assert.deepEqual(await memory.consolidate(), NOTHING);
});

test("facts that differ in one small word are not merged", async (t) => {
  const memory = await open(t, options);
  const distinct = [
    ["Ann is the user's teacher", "Ann is a teacher"],
    ["Bob called the user", "Bob called"],
    ["User has a few friends", "User has few friends"],
    ["User sits in seat 12 A", "User sits in seat 12"],
    ["User is not very tall", "User is not tall"],
    ["小王是用户的老师", "小王是老师"],
  ].flat();
  for (const text of distinct) await memory.remember(text);
  assert.deepEqual((await memory.consolidate()).merged, []);
  assert.deepEqual(await facts(memory), distinct.toSorted());
});

test("older summaries become one that is shorter", async (t) => {
  const memory = await open(t, options);
  await summarise(memory);
  const before = await shown(memory);
  assert.deepEqual((await memory.consolidate()).condensed, ["talk"]);
  const after = await shown(memory);
  assert.ok(after.length < before.length && after.endsWith(before.slice(-200)));
  assert.deepEqual(await memory.consolidate(), NOTHING);
});

test("the profile follows the facts, and a line is erased with the message behind it", async (t) => {
  const path = temporaryFolder();
  const { memory } = await withLlm(t, story(), { storage: { path } });
  await say(memory, LEEDS);
  const bees = await say(memory, BEES);
  await memory.remember("Plays a pirate", { scope: "game" });
  await memory.remember("Is on holiday", { expiresAt: "2999-01-01" });
  await memory.editBlock("profile", { append: "Written by the app" });
  const { change } = await memory.consolidate();
  assert.equal(await textOf(memory, "profile"), `Written by the app\n${LEEDS.fact}\n${BEES.fact}`);
  assert.equal(await textOf(memory, "profile", "game"), "Plays a pirate");
  assert.match(await shown(memory), /> User keeps bees/);

  await say(memory, PORTO);
  assert.doesNotMatch(await shown(memory), /Leeds/);
  assert.deepEqual(texts((await memory.consolidate()).profiled), [PORTO.fact]);
  await refused(memory.editBlock("profile", { rollback: change }), "invalid_argument", /revert/);

  const copy = await open(t, options);
  await copy.import(memory.export());
  assert.equal(await textOf(copy, "profile"), await textOf(memory, "profile"));
  for (const store of [memory, copy]) await store.delete(bees);
  assert.deepEqual(filesHolding(path, "keeps bees"), []);
  assert.doesNotMatch(await readText(copy.export()), /keeps bees/);
});

test("a full profile keeps what is immutable, and a line outlives the merging of its fact", async (t) => {
  const memory = await open(t, options);
  await memory.editBlock("profile", { limit: 30 });
  await memory.remember("Likes tea");
  await memory.consolidate();
  await memory.remember("Likes tea", { immutable: true });
  for (const text of ["Collects old maps", "Rides a red bicycle"]) await memory.remember(text);
  await memory.consolidate();
  assert.equal(await textOf(memory, "profile"), "Likes tea\nRides a red bicycle");
});

test("the lines of a full block that have not come up become facts, which can be erased for good", async (t) => {
  const memory = await open(t, options);
  await memory.editBlock("rules", { text: "Never swear\nBe brief", limit: 20, readOnly: true });
  await fillBlock(memory);
  await memory.add("Is Spinnaker down?", { at: Date.now() + 60_000 });
  assert.deepEqual(texts((await memory.consolidate()).moved), NOTES.slice(1, 3));
  assert.equal(await textOf(memory, "notes"), `${NOTES[0]}\n${NOTES[3]}`);
  assert.equal((await found(memory, "Where is the wiki?"))[0], NOTES[1]);
  await memory.add("Hello");
  assert.deepEqual(await memory.consolidate(), NOTHING);

  await memory.delete((await factOf(memory, NOTES[1])).id);
  assert.doesNotMatch(await readText(memory.export()), /Confluence/);
});

test("a dry run tells all and does nothing, and one revert undoes all of a real one", async (t) => {
  const memory = await open(t, options);
  for (const text of ["Likes tea", "Likes tea."]) await memory.remember(text);
  await fillBlock(memory);
  await summarise(memory);
  const state = async () => [await facts(memory), await memory.blocks(), await shown(memory)];
  const [before, { revision }] = [await state(), await memory.stats()];

  const planned = await memory.consolidate({ dryRun: true });
  for (const part of ["merged", "condensed", "profiled", "moved"]) assert.ok(planned[part].length > 0, part);
  assert.equal((await memory.stats()).revision, revision);
  const { change, ...done } = await memory.consolidate();
  assert.deepEqual(done, planned);
  assert.notDeepEqual(await state(), before);

  await memory.revert({ change });
  assert.deepEqual(await state(), before);
  const again = await memory.consolidate();
  assert.deepEqual([again.merged, again.condensed], [[], []]);
  for (const part of ["moved", "profiled"]) {
    assert.ok(
      again[part].every(({ text }) => !texts(done[part]).includes(text)),
      part,
    );
  }
});

test("an idle memory consolidates by itself and says so, each time something was added", async (t) => {
  const memory = await open(t, { ...options, consolidate: { idleMs: 30 } });
  const changes = [];
  memory.on("change", ({ origin }) => changes.push(origin));
  for (const [n, text] of ["Likes tea", "Has a cat"].entries()) {
    await memory.remember(text);
    await until(() => changes.length === 2 * n + 2);
  }
  assert.deepEqual(changes, ["call", "background", "call", "background"]);
  assert.equal(await textOf(memory, "profile"), "Likes tea\nHas a cat");
});

test("not when it is turned off, nor soon after opening, and nothing waits for it", async (t) => {
  const off = await open(t, { ...options, consolidate: false });
  await off.remember("Likes tea");
  const old = (await readText(off.export())).replaceAll(/"knownAt":"[^"]+"/g, '"knownAt":"2001-01-01"');
  const fresh = await open(t, options);
  await fresh.import(old);
  // Another memory's turn comes and goes meanwhile.
  const witness = await open(t, { ...options, consolidate: { idleMs: 100 } });
  await witness.import(old);
  await until(() => textOf(witness, "profile"));
  for (const memory of [off, fresh]) {
    await memory.flush();
    assert.equal(await textOf(memory, "profile"), undefined);
  }

  const script = `import { openMemory } from "purrsist";
    await (await openMemory({ storage: "memory", embedder: false })).remember("Never closed");`;
  await run(process.execPath, ["--input-type=module", "-e", script], { cwd: root });
  for (const consolidate of [true, { idleMs: -1 }, { idleMs: 2 ** 31 }, { idle: 5 }]) {
    await refused(openMemory({ ...options, storage: "memory", consolidate }), "invalid_argument", /consolidate/);
  }
});
