// What any released version stored opens, whole.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MemoryStore } from "purrsist";
import { contents, OPTIONS } from "../formats/contents.js";
import { EDITED, STORES, VERSIONS } from "../formats/kept.js";
import { pictured, stripes } from "../formats/writing.js";
import { BEES, facts, LEEDS, story } from "../support/facts.js";
import { scriptedLlm } from "../support/llm.js";
import { filesHolding, found, listed, open } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

test("the format that is written today has a store of its own in tests/formats", async (t) => {
  const storage = new MemoryStore();
  await (await open(t, { storage, embedder: false })).add("Anything.");
  const [head] = await storage.get([Uint8Array.of(...Buffer.from("tester"), 255, ...Buffer.from("h"))]);
  const { format } = JSON.parse(Buffer.from(head));
  assert.ok(VERSIONS.some(({ version }) => version === String(format)));
});

for (const { version, exported, copy, assertWhole } of VERSIONS) {
  test(`a SQLite file of format ${version} opens whole, and asks for no work to be done again`, async (t) => {
    const llm = () => assert.fail("The LLM is asked again.");
    const memory = await open(t, { ...OPTIONS, storage: { path: copy().path }, llm });
    assertWhole(await contents(memory));
    const { pending, errors } = await memory.stats();
    assert.deepEqual([pending, errors, (await memory.doctor()).problems], [{ embed: 0, llm: 0 }, [], []]);

    assert.equal((await memory.import(exported)).imported, 0);
    await memory.add("A dinghy was added today.", { infer: false });
    await memory.idle();
    assert.deepEqual(await memory.forget({ conversation: "log" }), { messages: 1_030, facts: 0 });
  });

  test(`an export of format ${version} is imported whole`, async (t) => {
    const memory = await open(t, { ...OPTIONS, embedder: false });
    await memory.import(exported);
    // These count the writes of one store.
    assertWhole(await contents(memory), ["change", "revision"]);
    assert.equal((await found(memory, "high tide", { scope: "boat" }))[0], "When is high tide? 潮汐 🌊");
  });
}

for (const { name, memoryStore, assertWhole } of STORES) {
  test(`an app's own store of ${name} opens whole, and embeds nothing again`, async (t) => {
    const embedded = [];
    const embed = (texts) => (embedded.push(...texts), OPTIONS.embedder.embed(texts));
    const embedder = { ...OPTIONS.embedder, embed };
    const memory = await open(t, { ...OPTIONS, embedder, storage: memoryStore(), consolidate: false });
    await memory.idle();
    assertWhole(await contents(memory));
    assert.deepEqual(embedded, []);
  });
}

for (const { name, read, exported, copy, assertWhole } of EDITED) {
  const SAID = { oboe: "I play the oboe.", walk: "I walked 1 miles." };

  /** The store in SQLite, or a new one with its export imported. The LLM finds a fact in each message that waits. */
  async function openKept(t, from) {
    const llm = await scriptedLlm(
      story({ said: SAID.oboe, fact: "User plays the oboe" }, { said: SAID.walk, fact: "User walked 1 miles" }),
    );
    const path = from === "SQLite file" ? copy().path : temporaryFolder();
    const memory = await open(t, { ...OPTIONS, storage: { path }, llm: llm.settings, consolidate: false });
    t.after(llm.close);
    if (from === "export") await memory.import(exported);
    return { memory, llm, path };
  }

  test(`the SQLite file of ${name} opens whole, and asks for no work to be done again`, async (t) => {
    const { memory, llm } = await openKept(t, "SQLite file");
    await memory.flush();
    assertWhole(await contents(memory));
    assert.deepEqual([llm.calls, (await memory.doctor()).problems], [[], []]);
    assert.equal((await memory.import(exported)).imported, 0);
  });

  test(`the export of ${name} is imported whole`, async (t) => {
    const memory = await open(t, { ...OPTIONS, embedder: false, consolidate: false });
    await memory.import(exported);
    // An export has no word of the import that was cut short, so only the LLM's own failure is left.
    assertWhole(await contents(memory), ["change", "revision", "failed"]);
    assert.deepEqual(await memory.failed(), JSON.parse(read("contents.json")).failed.slice(0, 1));
  });

  test(`the import that was cut short in ${name} is finished by importing the file again`, async (t) => {
    const { memory } = await openKept(t, "SQLite file");
    assert.equal((await memory.import(read("interrupted.jsonl"))).imported, 2);
    await memory.flush();
    assert.deepEqual(await facts(memory), [LEEDS.fact, "User walked 1 miles"]);
    assert.deepEqual(
      (await memory.failed()).flatMap(({ records }) => records),
      ["unread"],
    );
  });

  for (const from of ["SQLite file", "export"]) {
    test(`in the ${from} of ${name}, the failed job can be retried, and a rebuild keeps what the user decided`, async (t) => {
      const { memory, llm } = await openKept(t, from);
      const expected = [LEEDS.fact, "User plays the oboe", "User walked 1 miles"];
      await memory.retry();
      await memory.flush();
      assert.deepEqual([await facts(memory), await memory.failed()], [expected, []]);

      await memory.rebuildFacts();
      await memory.flush();
      assert.ok(llm.calls.some(({ prompt }) => prompt.includes(BEES.said)));
      assert.deepEqual(await facts(memory, { ended: true }), expected);
    });

    test(`in the ${from} of ${name}, old edits can be undone, and the picture stays`, async (t) => {
      const { memory } = await openKept(t, from);
      const undoLast = async (id) => {
        await memory.revert({ change: (await memory.history(id)).at(-1).change });
        return memory.get(id);
      };
      assert.deepEqual((await undoLast("picture")).content, pictured("picture", "A grey fence at dusk").content);
      assert.match((await undoLast("streamed")).text, /^Counting: 1 2 .* 198 199$/);
      assert.equal((await undoLast("rated")).text, "The soup was cold.");
    });

    test(`in the ${from} of ${name}, what was erased stays erased, and erasing leaves no old version`, async (t) => {
      const { memory, path } = await openKept(t, from);
      assert.equal((await memory.import(read("earlier.jsonl"))).imported, 0);
      assert.deepEqual(await listed(memory, { filter: { id: "reused" } }), ["The gate has a key now."]);

      assert.deepEqual(await memory.forget({ conversation: "chat" }), { messages: 4, facts: 0 });
      assert.equal((await memory.import(exported)).imported, 0);
      const picture = Buffer.from(stripes.subarray(0, 60));
      for (const trace of ["brindlewick", "A fence", "Counting", "was cold", picture, picture.toString("base64")]) {
        assert.deepEqual(filesHolding(path, trace), []);
      }
    });
  }
}
