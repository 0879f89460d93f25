import assert from "node:assert/strict";
import { test } from "node:test";
import { randomOf } from "../support/agent.js";
import { found, listed, open, refused } from "../support/memory.js";

const TRIPS = [
  [
    "Trip to Oslo",
    "north",
    "user",
    "2025-01-10T00:00:00Z",
    { nights: 2, by: "train", paid: true, tags: ["work", "snow"] },
  ],
  ["Trip to Bergen", "north", "assistant", "2025-02-10T00:00:00Z", { nights: 5, by: "ferry", tags: ["rain"] }],
  ["Trip to Malaga", "south", "user", "2025-03-10T00:00:00Z", { nights: 10, by: "plane", paid: false }],
  ["Trip to Palermo", "south", "assistant", "2025-04-10T00:00:00Z", { by: "ferry" }],
];

async function withTrips(t) {
  const memory = await open(t);
  for (const [content, conversation, role, at, metadata] of TRIPS) {
    await memory.add([{ role, content, at, metadata }], { conversation });
  }
  await memory.idle();
  return memory;
}

const cities = (texts) => texts.map((text) => text.replace("Trip to ", "")).toSorted();

const FILTERS = [
  ["a conversation", { conversation: "north" }, ["Bergen", "Oslo"]],
  ["a role", { role: "assistant" }, ["Bergen", "Palermo"]],
  ["two fields at once", { conversation: "south", role: "user" }, ["Malaga"]],
  ["both ends of a period", { at: { gte: "2025-02-10T00:00:00Z", lt: "2025-04-10T00:00:00Z" } }, ["Bergen", "Malaga"]],
  ["a Date and epoch time", { at: { gte: new Date("2025-02-01"), lt: Date.parse("2025-03-01") } }, ["Bergen"]],
  ["a metadata value", { metadata: { by: "ferry" } }, ["Bergen", "Palermo"]],
  ["false, which is not absence", { metadata: { paid: false } }, ["Malaga"]],
  ["both ends of a numeric range", { metadata: { nights: { gte: 5, lt: 10 } } }, ["Bergen"]],
  ["and", { and: [{ metadata: { by: "ferry" } }, { conversation: "south" }] }, ["Palermo"]],
  ["or", { or: [{ metadata: { by: "train" } }, { metadata: { by: "plane" } }] }, ["Malaga", "Oslo"]],
  ["not", { not: { metadata: { by: "ferry" } } }, ["Malaga", "Oslo"]],
  ["an item of an array", { metadata: { tags: "snow" } }, ["Oslo"]],
  ["a whole array", { metadata: { tags: ["work", "snow"] } }, ["Oslo"]],
  ["any of some items", { metadata: { tags: { in: ["work", "rain"] } } }, ["Bergen", "Oslo"]],
  ["none of some items", { metadata: { tags: { nin: ["work"] } } }, ["Bergen", "Malaga", "Palermo"]],
  ["a value that nothing has", { conversation: "east" }, []],
];

for (const [name, filter, expected] of FILTERS) {
  test(`search, context, list and forget agree on a filter by ${name}`, async (t) => {
    const memory = await withTrips(t);
    const all = cities(await listed(memory));
    assert.deepEqual(cities(await found(memory, "trip", { filter })), expected);
    assert.deepEqual(cities(await listed(memory, { filter })), expected);

    const { text } = await memory.context("trip", { filter });
    assert.deepEqual(
      all.filter((city) => text.includes(city)),
      expected,
    );

    assert.equal((await memory.forget(filter)).messages, expected.length);
    assert.deepEqual(
      cities(await listed(memory)),
      all.filter((city) => !expected.includes(city)),
    );
  });
}

test("a filter applies before the limit does", async (t) => {
  const memory = await withTrips(t);
  assert.deepEqual(await found(memory, "Trip to Oslo", { limit: 1, filter: { metadata: { by: "plane" } } }), [
    "Trip to Malaga",
  ]);
});

test("a filter that names a kind finds it, unless `kinds` leaves it out", async (t) => {
  const memory = await withTrips(t);
  await memory.addDocument("guide", "A trip to Narvik");
  const filter = { kind: "document" };
  assert.deepEqual(await listed(memory, { filter }), ["A trip to Narvik"]);
  assert.deepEqual(await found(memory, "trip", { filter }), ["A trip to Narvik"]);
  assert.deepEqual(await listed(memory, { filter, kinds: ["message"] }), []);
  assert.deepEqual(await listed(memory, { filter: { not: { kind: "message" } } }), []);
});

test("forget refuses a filter that is empty or has lost a value, and erases nothing", async (t) => {
  const memory = await withTrips(t);
  const careless = [
    undefined,
    null,
    {},
    { conversation: undefined },
    { conversation: undefined, role: "user" },
    { metadata: {} },
    { metadata: { by: undefined } },
    { at: {} },
    { at: { lt: undefined } },
    { and: [] },
    { and: [{}] },
    { or: [{}, { role: "user" }] },
    { not: { or: [] } },
    { not: { conversation: [] } },
    { not: { id: [] } },
    { conversation: { ne: "" } },
    { not: { metadata: { tags: [] } } },
    { metadata: { by: { gte: "" } } },
    { converstion: "north" },
    "north",
  ];
  for (const filter of careless) {
    await refused(() => memory.forget(filter), "invalid_argument").catch((error) =>
      assert.fail(`${JSON.stringify(filter)}: ${error.message}`),
    );
  }
  assert.equal((await listed(memory)).length, TRIPS.length);
});

test("no filter with an empty part erases anything, wherever the part lies", async (t) => {
  const memory = await open(t, { embedder: false });
  const random = randomOf(14);
  const pick = (choices) => choices[random(choices.length)];
  const among = (part, others) => pick([[part], [part, others], [others, part]]);
  const SOUND = {
    conversation: "north",
    role: "user",
    speaker: "Ana",
    scope: "pirate",
    kind: "message",
    id: "one",
    document: "guide",
    category: "home",
    at: "2025-01-10",
    "metadata.by": "ferry",
  };
  const field = (name, value) => (name === "metadata.by" ? { metadata: { by: value } } : { [name]: value });
  // Each shape is sound when its hole is filled, and that is checked too: a filter that is merely malformed proves nothing.
  function shape() {
    const name = pick(Object.keys(SOUND));
    const value = SOUND[name];
    const [operator, listOperator] = [pick(["eq", "ne", "gt", "gte", "lt", "lte", "contains"]), pick(["in", "nin"])];
    const position = random(3);
    const list = (hole) => [[hole], [hole, value], [value, hole]][position];
    const [innermost, filling] = pick([
      [(hole) => field(name, hole), value],
      [(hole) => field(name, { [operator]: hole }), value],
      [(hole) => field(name, { [listOperator]: hole }), [value]],
      [(hole) => field(name, { [listOperator]: list(hole) }), value],
      [(hole) => field(name, { icontains: hole }), value],
      [(hole) => field(name, { exists: hole }), true],
      [(hole) => ({ metadata: hole }), { by: "ferry" }],
      [(hole) => ({ [listOperator === "in" ? "and" : "or"]: hole }), [{ role: "user" }]],
      [(hole) => hole, { role: "user" }],
    ]);
    let build = innermost;
    for (let depth = random(4); depth > 0; depth--) {
      const [inner, word, order] = [build, pick(["and", "or", "not"]), among("hole", "other")];
      const wrap = pick([
        (part) => ({ not: part }),
        (part) => ({ kind: "message", not: part }),
        (part) => ({ [word]: order.map((place) => (place === "hole" ? part : { kind: "message" })) }),
      ]);
      build = (hole) => wrap(inner(hole));
    }
    return [build, filling];
  }

  let erasing = 0;
  for (let round = 0; round < 400; round++) {
    await memory.add({ id: "one", content: "Trip to Oslo" }, { conversation: "north" });
    const [build, filling] = shape();
    for (const empty of [undefined, null, "", [], {}, [""], [[]], [undefined]]) {
      await refused(memory.forget(build(empty)), "invalid_argument").catch((error) =>
        assert.fail(`${JSON.stringify(build(empty))}: ${error.message}`),
      );
    }
    assert.equal((await memory.stats()).messages, 1);
    erasing += (await memory.forget(build(filling))).messages;
  }
  assert.ok(erasing > 100, `only ${erasing} of the sound filters matched`);
});

test("a date with no time is the user's whole day", async (t) => {
  const memory = await open(t, { embedder: false, timeZone: "Asia/Shanghai" });
  const times = ["2026-03-02T23:59:59", "2026-03-03T00:00:00", "2026-03-03T21:30:00", "2026-03-04T00:00:00"];
  await memory.add(times.map((at, n) => ({ content: `${n}`, at })));
  for (const [at, expected] of [
    ["2026-03-03", "12"],
    [{ lte: "2026-03-03" }, "012"],
    [{ lt: "2026-03-03" }, "0"],
    [{ gte: "2026-03-03" }, "123"],
    [{ gt: "2026-03-03" }, "3"],
    [{ ne: "2026-03-03" }, "03"],
    [["2026-03-04", times[1], "2026-03-03"], "123"],
    [{ gt: times[1] }, "23"],
    [times[1], "1"],
  ]) {
    assert.equal((await listed(memory, { filter: { at } })).join(""), expected, JSON.stringify(at));
  }
  assert.equal((await memory.forget({ at: { gt: "2026-03-03" } })).messages, 1);
});

test("a malformed filter is refused by name", async (t) => {
  const memory = await withTrips(t);
  const search = (filter) => () => memory.search("trip", { filter });
  await refused(search({ converstion: "north" }), "invalid_argument", /converstion/);
  await refused(search({ at: { gte: "last Tuesday" } }), "invalid_argument", /gte|last Tuesday/);
  await refused(search({ metadata: { nights: { above: 3 } } }), "invalid_argument", /above/);

  let deep = { role: "user" };
  for (let level = 0; level < 20; level++) deep = { not: deep };
  await refused(search(deep), "limit_exceeded", /16/);
});

test("a read sees its own scope and what has none, and never another scope", async (t) => {
  const memory = await open(t);
  const [flat, ship, tower] = ["My home is a flat.", "My home is a ship.", "My home is a tower."];
  await memory.add(flat, { conversation: "shared" });
  await memory.add(ship, { conversation: "shared", scope: "pirate" });
  await memory.add(tower, { conversation: "shared", scope: "wizard" });
  await memory.idle();

  for (const [scope, visible] of [
    [undefined, [flat]],
    ["pirate", [flat, ship]],
    ["wizard", [flat, tower]],
    ["unused", [flat]],
  ]) {
    assert.deepEqual((await found(memory, "Where is my home?", { scope })).toSorted(), visible);
    const { text } = await memory.context("Where is my home?", { scope });
    assert.deepEqual(
      [flat, ship, tower].filter((home) => text.includes(home)),
      visible,
    );
  }
});

test("upTo hides what was said further on in a document", async (t) => {
  const memory = await open(t);
  const place = (position) => ({ document: "mystery", position });
  await memory.add("I suspect the gardener.", { conversation: "notes", place: place(10) });
  await memory.add("The suspect turned out to be the vicar.", { conversation: "notes", place: place(90) });
  await memory.idle();
  assert.deepEqual(await found(memory, "suspect", { upTo: place(50) }), ["I suspect the gardener."]);
  assert.doesNotMatch((await memory.context("suspect", { upTo: place(50) })).text, /vicar/);
  assert.equal((await found(memory, "suspect", { upTo: place(90) })).length, 2);
});

test("asOf hides what had not been said yet, and knownAt what had not been stored", async (t) => {
  const memory = await withTrips(t);
  assert.deepEqual(cities(await found(memory, "trip", { asOf: "2025-02-15T00:00:00Z" })), ["Bergen", "Oslo"]);
  assert.deepEqual(await found(memory, "trip", { knownAt: "2025-02-15T00:00:00Z" }), []);
  assert.equal((await found(memory, "trip", { knownAt: Date.now() + 60_000 })).length, TRIPS.length);
});
