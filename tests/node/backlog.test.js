// The order in which a backlog gets its vectors.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MemoryStore } from "purrsist";
import { open } from "../support/memory.js";

const DAY = 86_400_000;
const notes = (name, count, at) =>
  Array.from({ length: count }, (_, n) => ({ role: "user", content: `${name} ${n}`, at: at?.(n) }));

/** Writes with no embedder, then embeds it all. `meanwhile` runs during the first job. Returns the texts in order. */
async function embeddingOrder(t, write, meanwhile = () => {}) {
  const storage = new MemoryStore();
  await write(await open(t, { storage, embedder: false }));
  const order = [];
  const embed = async (texts) => {
    const isFirst = order.length === 0;
    order.push(...texts);
    if (isFirst) await meanwhile(await opened);
    return texts.map(() => [1, 0]);
  };
  const opened = open(t, { storage, embedder: { id: "order", dimensions: 2, embed } });
  const memory = await opened;
  await memory.idle();
  assert.equal((await memory.stats()).pending.embed, 0);
  return order;
}

test("what was just said goes before an import of old history, which goes from its latest day back", async (t) => {
  const order = await embeddingOrder(t, async (memory) => {
    await memory.add("Just said");
    await memory.add(notes("Old", 100, (n) => Date.now() - (n + 2) * DAY));
  });
  assert.deepEqual(order.slice(0, 101), ["Just said", ...notes("Old", 100).map(({ content }) => content)]);
});

test("the user's messages go before long output of the same age, but not before today's", async (t) => {
  const long = (word) => `${word} goes on and on. `.repeat(300);
  const order = await embeddingOrder(t, async (memory) => {
    const at = Date.now() - 30 * DAY;
    await memory.add(
      [
        { role: "user", content: "Question then" },
        { role: "assistant", content: long("Lecture") },
      ],
      { at },
    );
    await memory.add([
      { role: "user", content: "Question now" },
      { role: "assistant", content: long("Sermon") },
    ]);
  });
  const places = ["Question now", "Sermon", "Question then", "Lecture"].map((start) =>
    order.findIndex((text) => text.startsWith(start)),
  );
  assert.equal(places[0], 0);
  assert.deepEqual(
    places,
    places.toSorted((a, b) => a - b),
  );
});

test("what a search found without its vector is in the next job, and so is a new message", async (t) => {
  const order = await embeddingOrder(
    t,
    (memory) => memory.add([{ role: "user", content: "The zeppelin left at dawn" }, ...notes("Note", 200)]),
    async (memory) => {
      await memory.search("zeppelin", { limit: 1 });
      await memory.add("Just said");
    },
  );
  const from = order.indexOf("The zeppelin left at dawn");
  assert.deepEqual(order.slice(from, from + 3), ["The zeppelin left at dawn", "Just said", "Note 167"]);
});

test("a message that is edited during a backlog does not wait for its end", async (t) => {
  const order = await embeddingOrder(
    t,
    async (memory) => {
      await memory.add(notes("Old", 200, (n) => Date.now() - (n + 2) * DAY));
      await memory.add([{ id: "slip", role: "user", content: "First draft" }]);
    },
    (memory) => memory.update("slip", { text: "Second draft" }),
  );
  assert.equal(order.indexOf("Second draft"), 32);
});
