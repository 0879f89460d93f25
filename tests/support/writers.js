// Four tabs or processes that write to one memory at once. `writeWithOthers` travels as source text.
import assert from "node:assert/strict";

export const WRITERS = ["kestrel", "heron", "plover", "wren"];

export const ownFacts = ({ text }) => (text.startsWith("I keep") ? [text.replace("I keep", "User keeps")] : []);

export async function writeWithOthers(openMemory, { name, options }) {
  const embedded = [];
  function embed(texts) {
    embedded.push(...texts);
    return texts.map((text) => [1, text.length]);
  }
  const memory = await openMemory({ ...options, embedder: { id: "lengths", dimensions: 2, embed } });
  async function meet(conversation) {
    await memory.add(`${conversation}: ${name}`, { conversation, infer: false });
    while ((await memory.list({ filter: { conversation } })).items.length < 4) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }

  await meet("ready");
  for (let n = 0; n < 12; n++) {
    const id = `${name} ${n}`;
    await memory.add({ id, content: `Draft ${id}` }, { conversation: "notes", infer: false });
    await (n % 3 === 0 ? memory.delete(id) : memory.update(id, { text: `Note ${id}` }));
  }
  await memory.add(`I keep a ${name}`, { conversation: name });
  await meet("done");
  await memory.flush();
  const { items } = await memory.list({ limit: 1000 });
  const { pending, errors } = await memory.stats();
  await memory.close();
  return { embedded, contents: { items, pending, errors } };
}

/** `results` are the four writers', and `llm` is the endpoint that they shared. */
export function assertAgreed(results, llm) {
  for (const { contents } of results) assert.deepEqual(contents, results[0].contents);
  const { items, pending, errors } = results[0].contents;
  assert.deepEqual([pending, errors], [{ embed: 0, llm: 0 }, []]);
  const expected = WRITERS.flatMap((name) => [
    ...[1, 2, 4, 5, 7, 8, 10, 11].map((n) => `Note ${name} ${n}`),
    ...["ready:", "done:", "I keep a", "User keeps a"].map((start) => `${start} ${name}`),
  ]).toSorted();
  assert.deepEqual(items.map(({ text }) => text).toSorted(), expected);

  const embedded = results.flatMap((result) => result.embedded).filter((text) => expected.includes(text));
  assert.deepEqual(embedded.toSorted(), expected, "each text is embedded once");
  const extracted = llm.calls.flatMap(({ kind, task }) => (kind === "extraction" ? task.messages : []));
  const said = WRITERS.map((name) => `I keep a ${name}`);
  assert.deepEqual(extracted.map(({ text }) => text).toSorted(), said.toSorted(), "each message is sent once");
}
