// What any released Worker stored in its Durable Objects opens, whole.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connectMemory } from "purrsist";
import { contents, OPTIONS } from "../formats/contents.js";
import { OBJECTS } from "../formats/kept.js";
import { BEES, facts, LEEDS, PORTO, story } from "../support/facts.js";
import { scriptedLlm } from "../support/llm.js";
import { found } from "../support/memory.js";
import { startWorker } from "../support/workerd.js";
import { llmVars } from "./app/start.js";

async function start(t, folder, { model, vars }) {
  // The objects have been idle since they were written, and would consolidate at once.
  const settings = { PURRSIST_EMBEDDER: "minilm", PURRSIST_CONSOLIDATE_IDLE_MS: "never", ...vars };
  const worker = await startWorker({ folder, model, vars: settings });
  t.after(worker.stop);
  return { worker, memory: await connectMemory({ url: worker.url, token: worker.secret, user: OPTIONS.user }) };
}

for (const { version, read, copy, assertWhole } of OBJECTS) {
  test(`a Durable Object of format ${version} opens whole, with its vectors and its user's name`, async (t) => {
    // Without the model's files, no vector that is counted can have been made again.
    const { worker, memory } = await start(t, copy({ recursive: true }).path, { model: false });
    assertWhole(await contents(memory));
    const [now, then] = [await memory.stats(), JSON.parse(read("stats.json"))];
    for (const field of ["messages", "facts", "endedFacts", "passages", "vectors", "model", "pending", "llm"]) {
      assert.deepEqual(now[field], then[field], field);
    }
    assert.deepEqual((await memory.doctor()).problems, []);

    const users = await fetch(`${worker.url}/v1/entities/`, { headers: { authorization: `Token ${worker.secret}` } });
    assert.ok((await users.json()).results.some(({ name }) => name === OPTIONS.user));
  });

  test(`a Durable Object of format ${version} keeps what was erased out, and takes writes that outlast a restart`, async (t) => {
    const llm = await scriptedLlm(story());
    t.after(llm.close);
    const [folder, options] = [copy({ recursive: true }).path, { model: true, vars: llmVars(llm) }];
    const first = await start(t, folder, options);
    let { memory } = first;
    await memory.flush();
    assert.deepEqual(llm.calls, []);
    assert.equal((await found(memory, "Do I have a dog?"))[0], "I adopted a puppy.");
    assert.match(String(read("earlier.jsonl")), /"id":"erased"/);
    assert.equal((await memory.import(read("earlier.jsonl"))).imported, 0);
    assertWhole(await contents(memory));

    await memory.add({ id: "cello", content: "My sister plays the cello." }, { infer: false });
    await memory.delete("picture");
    await memory.delete((await memory.list({ kinds: ["message"] })).items.find(({ text }) => text === PORTO.said).id);
    await memory.flush();
    const changed = await contents(memory);
    await first.worker.stop();

    ({ memory } = await start(t, folder, options));
    assert.equal((await memory.import(read("earlier.jsonl"))).imported, 0);
    assert.deepEqual(await contents(memory), changed);
    assert.deepEqual(
      ["cello", "picture", "erased"].filter((id) => id in changed.records),
      ["cello"],
    );
    assert.deepEqual(await facts(memory), ["User is learning the oboe", BEES.fact, LEEDS.fact]);
    await memory.add({ id: "later", content: "The invoice is due on Friday." }, { infer: false });
    assert.deepEqual(await memory.delete("puppy"), { messages: 1, facts: 0 });
    await memory.idle();
    assert.equal((await found(memory, "When must the bill be paid?"))[0], "The invoice is due on Friday.");
    assert.deepEqual((await memory.doctor()).problems, []);
  });
}
