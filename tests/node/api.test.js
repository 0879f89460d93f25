// Each method, with ordinary input.
import assert from "node:assert/strict";
import { test } from "node:test";
import { found, listed, open, refused, texts } from "../support/memory.js";

const user = (content, rest) => ({ role: "user", content, ...rest });
const keywordsOnly = { embedder: false };

test("a result carries what the message was added with", async (t) => {
  const memory = await open(t);
  const { ids } = await memory.add([user("I planted a quince.", { speaker: "Gardener", metadata: { bed: 4 } })], {
    conversation: "garden",
    at: "2025-04-05T10:00:00+02:00",
    metadata: { season: "spring" },
  });
  const [{ id, kind, text, role, speaker, conversation, metadata, at, score }] = (await memory.search("quince"))
    .results;
  assert.deepEqual(
    { id, kind, text, role, speaker, conversation, metadata },
    {
      id: ids[0],
      kind: "message",
      text: "I planted a quince.",
      role: "user",
      speaker: "Gardener",
      conversation: "garden",
      metadata: { season: "spring", bed: 4 },
    },
  );
  assert.match(at, /^2025-04-05T08:00:00(\.000)?Z$/);
  assert.ok(Number.isFinite(score));
});

test("a time goes in as a Date, ISO text or epoch milliseconds, and is now by default", async (t) => {
  const memory = await open(t, keywordsOnly);
  const time = Date.parse("1969-07-20T20:17:40.123Z");
  const start = Date.now();
  const { ids } = await memory.add(
    [new Date(time), new Date(time).toISOString(), time, undefined].map((at) => user("Hi", { at })),
  );
  const times = await Promise.all(ids.map(async (id) => Date.parse((await memory.get(id)).at)));
  assert.deepEqual(times.slice(0, 3), [time, time, time]);
  assert.ok(times[3] >= start && times[3] <= Date.now());
});

test("content in parts is kept as given, and only its text is indexed", async (t) => {
  const memory = await open(t, keywordsOnly);
  const content = [
    { type: "text", text: "Here is the lighthouse." },
    { type: "image_url", image_url: { url: "data:image/png;base64,zebra" } },
    { type: "image", image: new Uint8Array([0, 127, 255]) },
    { type: "text", text: "It was foggy." },
  ];
  const { ids } = await memory.add([user(content)]);
  assert.deepEqual((await memory.get(ids[0])).content, content);
  assert.match((await found(memory, "foggy"))[0], /lighthouse[^]*foggy/);
  assert.deepEqual(await found(memory, "zebra"), []);
});

test("awkward text comes back as it went in, and works as a query", async (t) => {
  const memory = await open(t);
  const awkward = [
    "👩‍👩‍👧 🎉",
    "nul \0 inside",
    "  padded\r\n\ttext  ",
    "مرحبا بالعالم",
    "e\u0301 and é",
    '"); --',
    "x".repeat(5000),
  ];
  const { ids } = await memory.add(awkward.map((content) => user(content)));
  await memory.idle();
  for (const [n, text] of awkward.entries()) {
    assert.equal((await memory.get(ids[n])).content, text);
    assert.ok(Number.isFinite((await memory.search(text)).confidence));
  }
});

test("adding the same id again stores one message, and other content under it is refused", async (t) => {
  const memory = await open(t, keywordsOnly);
  const message = user("Water the ferns.", { id: "note-1" });
  const answers = await Promise.all([memory.add([message]), memory.add([message])]);
  assert.deepEqual(
    answers.map(({ ids }) => ids),
    [["note-1"], ["note-1"]],
  );
  await refused(
    () => memory.add([user("A bystander."), user("Feed the fish.", { id: "note-1" })]),
    "id_conflict",
    /note-1/,
  );
  await refused(() => memory.add([message], { infer: false }), "id_conflict", /infer/);
  assert.deepEqual(await listed(memory), ["Water the ferns."]);
});

test("many calls at once all take effect, each under an id of its own", async (t) => {
  const memory = await open(t);
  const added = await Promise.all(Array.from({ length: 50 }, (_, n) => memory.add(`Parcel ${n}`)));
  assert.equal(new Set(added.flatMap(({ ids }) => ids)).size, 50);
  assert.equal((await listed(memory, { limit: 100 })).length, 50);
});

test("a system message is kept, and recalled only when asked for", async (t) => {
  const memory = await open(t, keywordsOnly);
  const { ids } = await memory.add([{ role: "system", content: "Answer like a lighthouse keeper." }]);
  assert.equal((await memory.get(ids[0])).role, "system");
  assert.deepEqual(await found(memory, "lighthouse"), []);
  assert.equal((await found(memory, "lighthouse", { filter: { role: "system" } })).length, 1);
});

test("an empty memory answers every read with nothing", async (t) => {
  const memory = await open(t);
  await memory.flush();
  const { results, confidence, pending } = await memory.search("anything at all");
  assert.deepEqual({ results, confidence, pending }, { results: [], confidence: 0, pending: 0 });
  assert.deepEqual((await memory.context("anything at all")).items, []);
  assert.deepEqual(await listed(memory), []);
  assert.deepEqual(await memory.conversations(), []);
  assert.equal(await memory.get("missing"), undefined);
});

test("exclude leaves the named messages out", async (t) => {
  const memory = await open(t, keywordsOnly);
  const { ids } = await memory.add([user("Red kite"), user("Box kite")]);
  assert.deepEqual(await found(memory, "kite", { exclude: [ids[0]] }), ["Box kite"]);
});

test("the latest messages work as a query and are not recalled themselves", async (t) => {
  const memory = await open(t);
  await memory.add("My bicycle lock opens with 5190.", { conversation: "earlier" });
  const latest = [user("What opens my bicycle lock?")];
  await memory.add(latest, { conversation: "today" });
  await memory.idle();
  assert.deepEqual(texts((await memory.context(latest)).items), ["My bicycle lock opens with 5190."]);
});

test("list pages through everything once, in either order, even when the cursor's message is deleted", async (t) => {
  const memory = await open(t, keywordsOnly);
  const entries = Array.from({ length: 11 }, (_, n) => `Entry ${n}`);
  await memory.add(entries.map((text) => user(text)));

  async function walk(order, afterPage) {
    const seen = [];
    let cursor;
    do {
      const page = await memory.list({ order, limit: 4, cursor });
      assert.ok(page.items.length <= 4);
      seen.push(...texts(page.items));
      await afterPage?.(page.items);
      cursor = page.cursor;
    } while (cursor);
    return seen;
  }
  assert.deepEqual(await walk("desc"), entries.toReversed());
  assert.deepEqual(await walk("asc", (items) => memory.delete(items.at(-1).id)), entries);
});

test("list skips to an offset, and then says how many records match", async (t) => {
  const memory = await open(t, keywordsOnly);
  await memory.add(["a", "b", "c", "d", "e"].map((text) => user(text)));
  const pages = await Promise.all([0, 1, 3, 5, 2 ** 32 - 1].map((offset) => memory.list({ offset, limit: 2 })));
  assert.deepEqual(
    pages.map(({ items, total, cursor }) => [texts(items).join(""), total, cursor !== undefined]),
    [
      ["ab", 5, true],
      ["bc", 5, true],
      ["de", 5, false],
      ["", 5, false],
      ["", 5, false],
    ],
  );
  assert.equal((await memory.list()).total, undefined);
});

test("conversations counts each one's messages, and drops one that is emptied", async (t) => {
  const memory = await open(t, keywordsOnly);
  await memory.add([user("One"), user("Two")], { conversation: "older", at: "2025-01-01T00:00:00Z" });
  const { ids } = await memory.add("Three", { conversation: "newer", at: "2025-02-01T00:00:00Z" });
  const counts = async () =>
    Object.fromEntries((await memory.conversations()).map(({ id, messages }) => [id, messages]));
  assert.deepEqual(await counts(), { newer: 1, older: 2 });
  await memory.delete(ids[0]);
  assert.deepEqual(await counts(), { older: 2 });
});

test("updating only the text keeps the metadata, and the old words no longer match", async (t) => {
  const memory = await open(t, keywordsOnly);
  const { ids } = await memory.add("Lunch is at the harbour.", {
    metadata: { pinned: true },
    at: "2025-01-01T12:00:00Z",
  });
  const before = await memory.get(ids[0]);
  await memory.update(ids[0], { text: "Lunch is at the observatory." });

  const after = await memory.get(ids[0]);
  assert.deepEqual([after.metadata, after.at], [{ pinned: true }, before.at]);
  assert.equal(after.content, "Lunch is at the observatory.");
  assert.deepEqual(await found(memory, "harbour"), []);
  assert.deepEqual(await found(memory, "observatory"), ["Lunch is at the observatory."]);
});

test("an updated message is found by its new meaning and not by its old one", async (t) => {
  const memory = await open(t);
  const { ids } = await memory.add("Our puppy barks at night.", { conversation: "a" });
  await memory.add("The kitten sleeps all day.", { conversation: "b" });
  await memory.idle();
  assert.equal((await found(memory, "noisy dog"))[0], "Our puppy barks at night.");
  await memory.update(ids[0], { text: "Our mortgage rate went up." });
  await memory.idle();
  assert.notEqual((await found(memory, "noisy dog"))[0], "Our mortgage rate went up.");
  assert.equal((await found(memory, "home loan interest"))[0], "Our mortgage rate went up.");
});

test("updating only the metadata keeps the text, and filters see the change at once", async (t) => {
  const memory = await open(t, keywordsOnly);
  const { ids } = await memory.add("Renew the permit.", { metadata: { state: "open" } });
  await memory.update(ids[0], { metadata: { state: "done" } });
  assert.deepEqual(await found(memory, "permit", { filter: { metadata: { state: "open" } } }), []);
  assert.deepEqual(await found(memory, "permit", { filter: { metadata: { state: "done" } } }), ["Renew the permit."]);
});

test("rewind erases a message and what follows it in its conversation, and nothing else", async (t) => {
  const memory = await open(t, keywordsOnly);
  const { ids } = await memory.add([user("First"), user("Second"), user("Third")], { conversation: "story" });
  await memory.add("Elsewhere", { conversation: "other" });
  await memory.add("Fourth", { conversation: "story" });
  await memory.rewind(ids[1]);
  assert.deepEqual((await listed(memory)).toSorted(), ["Elsewhere", "First"]);
});

test("deleting twice is harmless", async (t) => {
  const memory = await open(t, keywordsOnly);
  const { ids } = await memory.add([user("Keep"), user("Drop")]);
  assert.equal((await memory.delete(ids[1])).messages, 1);
  assert.equal((await memory.delete(ids[1])).messages, 0);
  assert.deepEqual(await listed(memory), ["Keep"]);
});

test("clear empties every scope and leaves the memory usable, as stats shows", async (t) => {
  const memory = await open(t);
  await memory.add("Before the clearing");
  await memory.add("Before the clearing, in a scope", { scope: "side" });
  await memory.idle();
  const stats = await memory.stats();
  assert.deepEqual([stats.messages, stats.facts, stats.errors], [2, 0, []]);

  await memory.clear();
  assert.equal((await memory.stats()).messages, 0);
  await memory.add("After the clearing");
  await memory.idle();
  assert.deepEqual(await found(memory, "clearing", { scope: "side" }), ["After the clearing"]);
});

test("close lets earlier calls finish, can be repeated, and makes every later call fail", async (t) => {
  const memory = await open(t);
  const adding = memory.add("Just in time");
  await memory.close();
  const [id] = (await adding).ids;
  await memory.close();

  const calls = {
    add: ["Too late"],
    search: ["time"],
    context: ["time"],
    get: [id],
    update: [id, { text: "Too late" }],
    rewind: [id],
    delete: [id],
    forget: [{ role: "user" }],
    ...Object.fromEntries(["list", "conversations", "clear", "idle", "flush", "stats"].map((name) => [name, []])),
  };
  for (const [method, args] of Object.entries(calls)) await refused(() => memory[method](...args), "closed");
});
