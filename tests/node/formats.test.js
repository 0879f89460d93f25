// What any released version stored opens, whole.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MemoryStore } from "purrsist";
import { contents, OPTIONS } from "../formats/contents.js";
import { VERSIONS } from "../formats/kept.js";
import { found, open } from "../support/memory.js";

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
