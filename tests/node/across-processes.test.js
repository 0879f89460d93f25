import assert from "node:assert/strict";
import { test } from "node:test";
import { fillerTexts } from "../support/filler.js";
import { filesHolding, found, open, realModel } from "../support/memory.js";
import { inNewProcess } from "../support/process.js";
import { temporaryFolder } from "../support/setup.js";
import { PARAPHRASE, STATEMENT } from "../support/story.js";

const onDisk = () => ({ user: "alice", storage: { path: temporaryFolder() }, embedder: realModel });

test("what one process adds, the next finds by meaning and deletes, and the third no longer has", async () => {
  const options = onDisk();
  const id = await inNewProcess(
    async ({ openMemory }, { options, filler, statement }) => {
      const memory = await openMemory(options);
      await memory.add(filler.map((content) => ({ role: "user", content })));
      const { ids } = await memory.add(statement, { conversation: "home" });
      await memory.idle();
      await memory.close();
      return ids[0];
    },
    { options, filler: fillerTexts, statement: STATEMENT },
  );

  const best = await inNewProcess(
    async ({ openMemory }, { options, question }) => {
      const memory = await openMemory(options);
      const [first] = (await memory.search(question)).results;
      await memory.delete(first.id);
      await memory.close();
      return first;
    },
    { options, question: PARAPHRASE },
  );
  assert.deepEqual([best.id, best.text], [id, STATEMENT]);

  const left = await inNewProcess(
    async ({ openMemory }, { options, id, queries }) => {
      const memory = await openMemory(options);
      const answers = await Promise.all(queries.map((query) => memory.search(query)));
      const { items } = await memory.list({ limit: 1000 });
      return { item: await memory.get(id), count: items.length, results: answers.flatMap(({ results }) => results) };
    },
    { options, id, queries: [PARAPHRASE, STATEMENT] },
  );
  assert.equal(left.item, undefined);
  assert.equal(left.count, fillerTexts.length);
  assert.ok(left.results.every((result) => result.id !== id));
  assert.deepEqual(filesHolding(options.storage.path, "sofa cushions"), []);
});

test("a process that exits as soon as add resolves loses nothing, and the next one embeds the message", async (t) => {
  const options = onDisk();
  await inNewProcess(
    async ({ openMemory }, { options, statement }) => {
      const memory = await openMemory(options);
      await memory.add("The invoice is due on Friday.", { conversation: "work" });
      await memory.add(statement, { conversation: "home" });
      console.log("null");
      process.exit(0);
    },
    { options, statement: STATEMENT },
  );
  const memory = await open(t, options);
  await memory.idle();
  assert.equal((await found(memory, PARAPHRASE))[0], STATEMENT);
});

test("two processes that write to one folder at once keep every message", async (t) => {
  const options = { ...onDisk(), embedder: false };
  const write = (name) =>
    inNewProcess(
      async ({ openMemory }, { options, name }) => {
        const memory = await openMemory(options);
        for (let n = 0; n < 40; n++) await memory.add(`${name} wrote note ${n}`);
        await memory.close();
      },
      { options, name },
    );
  await Promise.all([write("Kestrel"), write("Heron")]);

  const memory = await open(t, options);
  const notes = (await memory.list({ limit: 100 })).items.map((item) => item.text);
  assert.equal(new Set(notes).size, 80);
});
