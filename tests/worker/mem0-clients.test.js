// Mem0's four real clients against the Worker, with the real model.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { connectMemory } from "purrsist";
import { copyFromMem0 } from "purrsist/mem0";
import { javaScriptMem0, pythonMem0 } from "../clients/index.js";
import { startWorker } from "../support/workerd.js";

const worker = await startWorker({ model: true });
const pythons = {
  v2: await pythonMem0("v2", worker.url, worker.secret),
  v3: await pythonMem0("v3", worker.url, worker.secret),
};
after(() => Promise.all([pythons.v2.close(), pythons.v3.close(), worker.stop()]));

const rekeyed = (value, rename) => {
  if (Array.isArray(value)) return value.map((item) => rekeyed(item, rename));
  if (typeof value !== "object" || value === null) return value;
  const opaque = new Set(["metadata", "filters"]);
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [rename(key), opaque.has(key) ? field : rekeyed(field, rename)]),
  );
};
const camel = (name) => name.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Each client as `call(method, args, options)`, in Python's spelling. */
function javaScript(version, reading = {}) {
  const client = javaScriptMem0(version, worker.url, worker.secret);
  return async (method, args = [], options) => {
    if (method === "batch_delete") return client.batchDelete(args[0].map(({ memory_id }) => memory_id));
    if (method === "batch_update") return client.batchUpdate(rekeyed(args[0], camel));
    if (method === "search" || method === "get_all") options = { ...options, ...reading };
    const last = options ? [version === "v3" ? rekeyed(options, camel) : options] : [];
    return rekeyed(await client[camel(method)](...args, ...last), snake);
  };
}

/** `bare` clients are declared to return lists as arrays, and the others as `{ results }`. */
const CLIENTS = [
  { name: "JavaScript 2", call: javaScript("v2", { api_version: "v2" }), bare: true },
  { name: "JavaScript 3", call: javaScript("v3") },
  { name: "Python 1", call: pythons.v2.call },
  { name: "Python 2", call: pythons.v3.call },
];

const texts = (records) => records.map(({ memory }) => memory);
const said = (...contents) => contents.map((content) => ({ role: "user", content }));

for (const { name, call, bare } of CLIENTS) {
  describe(`Mem0's ${name} client`, () => {
    const listed = async (...args) => (bare ? call(...args) : (await call(...args)).results);
    const add = (user_id, messages, options) => listed("add", [messages], { user_id, ...options });
    const all = (filters) => listed("get_all", [], { filters });

    test("adds, searches, gets, updates and deletes a memory, and reads its history", async () => {
      const user_id = `${name}/Zoë #1?`;
      const metadata = { camelCase: 1, snake_case: { user_id: "someone else" } };
      const options = { agent_id: "coach", run_id: "run-1", metadata, timestamp: 1_700_000_000 };
      const [{ id, event }] = await add(user_id, said("I play the oboe", "My sister lives in Porto"), options);
      assert.equal(event, "ADD");

      const [hit, ...others] = await listed("search", ["oboe"], { filters: { user_id }, top_k: 1 });
      assert.deepEqual([hit.id, hit.memory, others], [id, "I play the oboe", []]);
      assert.ok(hit.score > 0.1 && hit.score <= 1);

      const got = await call("get", [id]);
      assert.deepEqual(
        [got.user_id, got.agent_id, got.run_id, got.metadata, got.created_at],
        [user_id, "coach", "run-1", metadata, "2023-11-14T22:13:20.000Z"],
      );

      await call("update", [id], { text: "I play the bassoon" });
      const updated = await call("update", [id], { text: "I play the tuba", metadata: { level: 2 } });
      assert.deepEqual([updated.memory, updated.metadata], ["I play the tuba", { level: 2 }]);
      assert.deepEqual(
        (await call("history", [id])).map((entry) => [
          entry.memory_id,
          entry.event,
          entry.old_memory,
          entry.new_memory,
        ]),
        [
          [id, "ADD", null, "I play the oboe"],
          [id, "UPDATE", "I play the oboe", "I play the bassoon"],
          [id, "UPDATE", "I play the bassoon", "I play the tuba"],
        ],
      );

      await call("delete", [id]);
      await assert.rejects(call("get", [id]), { name: "MemoryNotFoundError" });
      assert.deepEqual(texts(await all({ user_id })), ["My sister lives in Porto"]);
    });

    test("adds a tool call and its result as a provider returned them", async () => {
      const user_id = `${name} tools`;
      const tool = { id: "c1", type: "function", function: { name: "weather", arguments: '{"city":"Tromso"}' } };
      const result = { role: "tool", tool_call_id: "c1", content: "Sleet" };
      await add(user_id, [{ role: "assistant", content: null, tool_calls: [tool] }, result]);
      assert.match(texts(await all({ user_id })).join(), /Sleet.*Tromso/s);
    });

    test("is refused a deletion by source, which other calls may name", async () => {
      const user_id = `${name} sources`;
      await add(user_id, said("from the app"), { source: "app" });
      await assert.rejects(call("delete_all", [], { user_id, source: "slack" }), /deleting by source/);
      assert.deepEqual(texts(await all({ user_id })), ["from the app"]);
    });

    test("lists in numbered pages, the newest first", async () => {
      const user_id = `${name} pages`;
      await add(user_id, said("one", "two", "three", "four", "five"));
      const pages = [];
      for (const page of [1, 2, 3, 4])
        pages.push(await call("get_all", [], { filters: { user_id }, page, page_size: 2 }));
      assert.deepEqual(
        pages.map(({ count, next, previous, results }) => [count, Boolean(previous), Boolean(next), texts(results)]),
        [
          [5, false, true, ["five", "four"]],
          [5, true, true, ["three", "two"]],
          [5, true, false, ["one"]],
          [5, true, false, []],
        ],
      );
    });

    test("updates and deletes in batches that span users", async () => {
      const users = [`${name} batch 1`, `${name} batch 2`];
      const added = [...(await add(users[0], said("a", "b"))), ...(await add(users[1], said("c")))];
      const [a, b, c] = added.map(({ id }) => ({ memory_id: id }));
      const left = async () => [texts(await all({ user_id: users[0] })), texts(await all({ user_id: users[1] }))];
      await call("batch_update", [[a, c].map((entry) => ({ ...entry, text: "new" }))]);
      assert.deepEqual(await left(), [["b", "new"], ["new"]]);
      await call("batch_delete", [[b, c]]);
      assert.deepEqual(await left(), [["new"], []]);
    });

    test("deletes by agent and by user, and lists and deletes users", async () => {
      const user_id = `${name} leaver`;
      const isListed = async () => (await call("users")).results.some((user) => user.name === user_id);
      await add(user_id, said("kept"));
      await add(user_id, said("arr"), { agent_id: "pirate" });
      await assert.rejects(call("delete_all", [], {}), { name: "ValidationError" });
      await call("delete_all", [], { user_id, agent_id: "pirate" });
      assert.deepEqual(texts(await all({ user_id })), ["kept"]);
      await call("delete_all", [], { user_id });
      assert.deepEqual(await all({ user_id }), []);

      await add(user_id, said("back again"));
      assert.equal(await isListed(), true);
      await call("delete_users", [], { user_id });
      assert.deepEqual(await all({ user_id }), []);
      assert.equal(await isListed(), false);
    });

    test("deletes nobody when the id of the user to delete is missing, and then the one that it names", async () => {
      const users = [`${name} bystander`, `${name} named`];
      for (const user_id of users) await add(user_id, said("kept"));
      const left = async () => [texts(await all({ user_id: users[0] })), texts(await all({ user_id: users[1] }))];
      const { count } = await call("users");
      // Python refuses a keyword that it does not know by itself.
      const misspelt = name.startsWith("JavaScript") ? [{ userid: users[1] }] : [];
      for (const options of [{ user_id: null }, { user_id: "" }, {}, ...misspelt]) {
        await assert.rejects(call("delete_users", [], options), /name-the-user-to-delete|nobody was deleted/);
      }
      assert.deepEqual([await left(), (await call("users")).count], [[["kept"], ["kept"]], count]);
      await call("delete_users", [], { user_id: users[1] });
      assert.deepEqual(await left(), [["kept"], []]);
    });

    test("is told what purrsist cannot do, and nothing is stored", async () => {
      const user_id = `${name} refused`;
      await assert.rejects(add(user_id, said("x"), { expiration_date: "2030-01-01" }), /not support expiration_date/);
      await assert.rejects(add(undefined, said("x"), { agent_id: "coach" }), /Give a user_id/);
      assert.deepEqual(await all({ user_id }), []);
    });
  });
}

test("the JavaScript 2 client also works with its default routes, which take ids beside the query", async () => {
  const client = javaScriptMem0("v2", worker.url, worker.secret);
  await client.add(said("I keep bees", "I keep goats"), { user_id: "flat" });
  assert.deepEqual(texts(await client.search("bees", { user_id: "flat", limit: 1 })), ["I keep bees"]);
  assert.deepEqual(texts(await client.getAll({ user_id: "flat" })), ["I keep goats", "I keep bees"]);
  assert.equal((await client.getAll({ user_id: "flat", page: 1, page_size: 1 })).count, 2);
});

test("a Worker that allows it lets a client delete all users at once", async (t) => {
  const open = await startWorker({ vars: { PURRSIST_MEM0_DELETE_ALL_USERS: "true" } });
  t.after(open.stop);
  const client = javaScriptMem0("v3", open.url, open.secret);
  for (const userId of ["a", "b"]) await client.add(said("gone"), { userId });
  await client.deleteUsers();
  assert.deepEqual((await client.users()).results, []);
});

test("memories that are copied to a Worker are listed by Mem0's client, with their dates", async (t) => {
  const target = await startWorker();
  t.after(target.stop);
  const [from, to] = [worker, target].map(({ url, secret }) => javaScriptMem0("v3", url, secret));
  const notes = said(...Array.from({ length: 120 }, (_, n) => `note ${n}`));
  await from.add(notes, { userId: "mover", agentId: "coach", runId: "r1", timestamp: 1_700_000_000 });
  const open = (user) => connectMemory({ url: target.url, token: target.secret, user });
  await copyFromMem0(from, open, { users: ["mover"] });
  const read = async (client) =>
    (await client.getAll({ filters: { user_id: "mover" }, pageSize: 200 })).results
      .map(({ memory, agentId, runId, createdAt }) => [memory, agentId, runId, createdAt].join())
      .toSorted();
  assert.deepEqual([await read(to), (await read(to)).length], [await read(from), 120]);
});

test("the Python 2 client may name whom it adds to and deletes from in filters", async () => {
  const { call } = pythons.v3;
  const user_id = "o'brien";
  await call("add", ["first"], { filters: { user_id, run_id: "a" } });
  await call("add", ["second"], { filters: { user_id, run_id: "b" } });
  await call("delete_all", [], { filters: { user_id, run_id: "a" } });
  assert.deepEqual(texts((await call("get_all", [], { filters: { user_id } })).results), ["second"]);
});

test("Python adds pairs with metadata, and search returns the playlist's exact name first", async () => {
  const playlist =
    "I've been listening to a lot of music on my commute, mostly indie and some old soul records that my father " +
    "left me. Last weekend I made a Spotify playlist, Summer Vibes, and it has been on repeat ever since. I would " +
    "like to go to more concerts this year too. Can you suggest some bands that are touring?";
  const pairs = [
    ["What should I cook for six people on Friday?", "A tray of lasagne is easy to make ahead."],
    [playlist, "Khruangbin and Leon Bridges would both suit you, and they tour often."],
    ["My dog is called Biscuit, and he hates the rain.", "A light coat might make his walks easier."],
    ["Which headphones are good for running?", "Look for a pair with ear hooks that resists sweat."],
  ];
  for (const [version, { call }] of Object.entries(pythons)) {
    const user_id = `listener ${version}`;
    for (const [session, [question, answer]] of pairs.entries()) {
      const messages = [...said(question), { role: "assistant", content: answer }];
      await call("add", [messages], { user_id, metadata: { session } });
    }
    const first = async (query) => (await call("search", [query], { filters: { user_id } })).results[0];
    const hit = await first("What is my playlist called?");
    assert.deepEqual([hit.memory, hit.metadata], [playlist, { session: 1 }]);

    const idle = await fetch(`${worker.url}/purrsist/v1/idle?user=${user_id}`, {
      method: "POST",
      headers: { authorization: `Bearer ${worker.secret}` },
    });
    assert.equal(idle.status, 200, await idle.text());
    assert.equal((await first("What is my playlist called?")).memory, playlist);
    // No word is shared, so only the model finds this one.
    assert.match((await first("pet puppy")).memory, /Biscuit/);
    assert.ok(await first("What do you know about me?"));
  }
});
