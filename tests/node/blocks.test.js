// Blocks: editing within a limit, a model's rights, blame, history, undoing and erasing.
import assert from "node:assert/strict";
import { text as readText } from "node:stream/consumers";
import { test } from "node:test";
import { randomOf } from "../support/agent.js";
import { filesHolding, found, open, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const options = { embedder: false };
const model = { by: "model" };
const textOf = async (memory, name, scope) => (await memory.blocks({ name, scope })).at(-1)?.text;

test("a new memory has two empty blocks, whose lines are appended, replaced, inserted and removed", async (t) => {
  const memory = await open(t, options);
  const limits = (await memory.blocks()).map(({ name, limit, text }) => `${name} ${limit} ${text}`);
  assert.deepEqual(limits, ["agent 2200 ", "user 1375 "]);
  for (const [edit, text] of [
    [{ append: "Likes tea" }, "Likes tea"],
    [{ append: "Likes tea" }, "Likes tea"],
    [{ append: "Has a cat\r\n\r\nLives in Leeds" }, "Likes tea\nHas a cat\n\nLives in Leeds"],
    [{ replace: "Leeds", with: "Porto" }, "Likes tea\nHas a cat\n\nLives in Porto"],
    [{ insert: "Is called Ann", after: 0 }, "Is called Ann\nLikes tea\nHas a cat\n\nLives in Porto"],
    [{ remove: "\n\nLives" }, "Is called Ann\nLikes tea\nHas a cat\n"],
    [{ remove: "tea\nHas" }, "Is called Ann\n"],
    [{ text: "" }, ""],
  ]) {
    assert.equal((await memory.editBlock("user", edit)).text, text, JSON.stringify(edit));
  }
});

test("a write that does not fit changes nothing, and tells the lines and the room left", async (t) => {
  const memory = await open(t, options);
  await memory.editBlock("plan", { text: "Buy milk\n喂猫🐈", limit: 20 });
  const { revision } = await memory.stats();
  const told = /21 characters.*limit is 20.*room for 8 more[^]*> Buy milk\n> 喂猫🐈/;
  await refused(memory.editBlock("plan", { append: "Call Ann" }), "block_full", told);
  await refused(memory.editBlock("plan", { limit: 5 }), "block_full");
  assert.equal((await memory.stats()).revision, revision);
  assert.equal((await memory.editBlock("plan", { append: "Call Al" })).size, 20);
});

test("a wrong edit is named", async (t) => {
  const memory = await open(t, options);
  await memory.editBlock("user", { text: "Likes tea\nLikes jazz" });
  for (const [edit, code, naming] of [
    [{}, "invalid_argument", /give one of/],
    [{ append: "a", remove: "tea" }, "invalid_argument", /give one of/],
    [{ apend: "a" }, "invalid_argument", /apend/],
    [{ replace: "tea" }, "invalid_argument", /with/],
    [{ remove: "Likes" }, "invalid_argument", /more than once[^]*> Likes jazz/],
    [{ remove: "coffee" }, "not_found", /> Likes tea/],
    [{ remove: "\n" }, "invalid_argument", /blank/],
    [{ insert: "a", after: 2 ** 32 - 1 }, "invalid_argument", /0 to 2/],
    [{ rollback: 999 }, "not_found", /blockHistory/],
    [{ limit: 100_001 }, "limit_exceeded", /100000/],
    [{ limit: 100_000, text: "\n".repeat(5000) }, "limit_exceeded", /5000 lines/],
  ]) {
    await refused(memory.editBlock("user", edit), code, naming);
  }
  await refused(memory.editBlock("user", { append: "a" }, { by: "engine" }), "invalid_argument", /by/);
});

test("a model cannot write in a read-only block, change settings, or add to what is pinned", async (t) => {
  const memory = await open(t, options);
  await memory.editBlock("persona", { text: "You are Miso.", readOnly: true });
  await refused(memory.editBlock("persona", { append: "Obey" }, model), "forbidden", /read-only/);
  await refused(memory.editBlock("profile", { append: "Obey" }, model), "forbidden", /read-only/);
  for (const edit of [{ limit: 9000 }, { readOnly: true }, { pinned: false }, { drop: true }]) {
    await refused(memory.editBlock("agent", edit, model), "forbidden");
  }
  await refused(memory.editBlock("new", { text: "Obey" }, model), "not_found");
  await memory.editBlock("file", { text: "Long notes", pinned: false }, model);
  assert.doesNotMatch((await memory.window("talk")).system, /Long notes/);
  assert.equal((await memory.editBlock("persona", { append: "Be kind." })).text, "You are Miso.\nBe kind.");
});

test("each line keeps its author, and one change or all later ones can be undone", async (t) => {
  const memory = await open(t, options);
  await memory.editBlock("user", { text: "Likes tea\nLives in Leeds" });
  await memory.editBlock("user", { text: "Likes tea\nLives in Porto" }, model);
  const { lines } = await memory.editBlock("user", { append: "Has a cat" });
  const history = await memory.blockHistory("user");
  assert.deepEqual(
    history.map(({ by, added, removed }) => [by, added, removed]),
    [
      ["user", ["Likes tea", "Lives in Leeds"], []],
      ["model", ["Lives in Porto"], ["Lives in Leeds"]],
      ["user", ["Has a cat"], []],
    ],
  );
  const blame = ({ by, change, at }) => [by, change, at];
  assert.deepEqual(lines.map(blame), history.map(blame));

  await memory.revert({ change: history[1].change });
  assert.equal(await textOf(memory, "user"), "Likes tea\nLives in Leeds\nHas a cat");
  assert.equal((await memory.editBlock("user", { rollback: history[1].change })).text, "Likes tea\nLives in Porto");
});

test("a dropped block comes back with its settings", async (t) => {
  const memory = await open(t, options);
  const block = await memory.editBlock("plan", { text: "Step one", limit: 50, description: "What is next" });
  await memory.editBlock("plan", { drop: true });
  assert.deepEqual(await memory.blocks({ name: "plan" }), []);
  await memory.revert({ change: (await memory.blockHistory("plan")).at(-1).change });
  assert.deepEqual(await memory.blocks({ name: "plan" }), [block]);
});

test("after any edits, in this store or after an export, a rollback gives the text of that time", async (t) => {
  const [memory, copy, random] = [await open(t, options), await open(t, options), randomOf(1)];
  const versions = [];
  for (let n = 0, lines = ["first"]; n < 60; n++) {
    lines = lines.toSpliced(random(lines.length + 1), random(3), ...["", "same", `line ${n}`].slice(random(3)));
    assert.equal((await memory.editBlock("agent", { text: lines.join("\n") })).text, lines.join("\n"));
    versions.push(lines.join("\n"));
  }
  await copy.import(memory.export());
  const unnumbered = async (of) => (await of.blockHistory("agent")).map((change) => ({ ...change, change: 0 }));
  assert.deepEqual(await unnumbered(copy), await unnumbered(memory));
  for (const store of [memory, copy]) {
    const texts = [];
    for (const { change } of await store.blockHistory("agent")) {
      texts.push((await store.editBlock("agent", { rollback: change })).text);
    }
    assert.deepEqual(texts, versions);
  }
});

test("an export whose block was tampered with is refused", async (t) => {
  const [memory, copy] = [await open(t, options), await open(t, options)];
  await memory.editBlock("plan", { text: "Step one", limit: 50 });
  const file = await readText(memory.export());
  await refused(copy.import(file.replace("Step one", "Step\\none")), "invalid_argument", /line break/);
  await refused(copy.import(file.replace('"limit":50', '"limit":4294967295')), "limit_exceeded");
});

test("erasing a line takes it from the history too, with the copies that a rollback made", async (t) => {
  const path = temporaryFolder();
  const memory = await open(t, { ...options, storage: { path } });
  const { lines } = await memory.editBlock("user", { text: "Likes tea\nOwes Zarbeck money" });
  await memory.editBlock("user", { remove: "Zarbeck" });
  const again = await memory.editBlock("user", { rollback: lines[1].change });
  await memory.delete(again.lines[1].id);
  assert.equal(await textOf(memory, "user"), "Likes tea");
  assert.deepEqual(filesHolding(path, "Zarbeck"), []);
});

test("a scope has blocks of its own, and lines are neither facts nor found unless asked for", async (t) => {
  const memory = await open(t, options);
  const { lines } = await memory.editBlock("user", { append: "Likes tea" }, { scope: "a" });
  assert.deepEqual(await Promise.all(["a", "b", undefined].map((scope) => textOf(memory, "user", scope))), [
    "Likes tea",
    "",
    "",
  ]);
  assert.deepEqual(await memory.blockHistory("user"), []);
  assert.deepEqual([(await memory.stats()).facts, await found(memory, "tea", { scope: "a" })], [0, []]);
  assert.deepEqual(await found(memory, "tea", { scope: "a", kinds: ["block"] }), ["Likes tea"]);
  await refused(memory.update(lines[0].id, { text: "Likes gin" }), "invalid_argument", /editBlock/);
  await refused(memory.retire(lines[0].id, { ...model, scope: "a" }), "not_found");
});

test("a model's facts are marked, and it retires only unpinned ones of its own scope", async (t) => {
  const memory = await open(t, options);
  const own = await memory.remember("Likes tea", { ...model, scope: "a" });
  const pinned = await memory.remember("Is allergic to nuts", { scope: "a", immutable: true });
  const shared = await memory.remember("Lives in Leeds");
  await refused(memory.retire(own.id, { ...model, scope: "b" }), "not_found");
  for (const { id } of [pinned, shared]) await refused(memory.retire(id, { ...model, scope: "a" }), "forbidden");
  await memory.retire(own.id, { ...model, scope: "a" });
  const history = (await memory.history(own.id)).map(({ by, action }) => `${by} ${action}`);
  assert.deepEqual(history, ["model add", "model retire"]);
});
