// What two devices end with, after they were apart.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { generateKey } from "purrsist";
import { apart, blobCount, meet, newUser } from "../support/devices.js";
import { BEES, facts, LEEDS, PORTO, say, story, until } from "../support/facts.js";
import { useWorker } from "../support/http-api.js";
import { scriptedLlm } from "../support/llm.js";
import { found, listed, refused } from "../support/memory.js";

const server = useWorker(() => ({ vars: { PURRSIST_REQUESTS_PER_MINUTE: 100_000 } }));

async function pair(t, script) {
  const [user, llm] = [await newUser(t, server), script && (await scriptedLlm(script))];
  const devices = [await user.device({ llm: llm?.settings }), await user.device({ llm: llm?.settings })];
  if (llm) t.after(llm.close);
  const onBoth = async (read, expected) =>
    assert.deepEqual(await Promise.all(devices.map((it) => read(it))), [expected, expected]);
  return { user, llm, devices, one: devices[0], other: devices[1], onBoth };
}

const inTurn = async (...steps) => {
  for (const step of steps) await step().then(() => sleep(5));
};

test("each adds messages: both have all of them, in one order", async (t) => {
  const { devices, one, other, onBoth } = await pair(t);
  await apart(devices, () =>
    inTurn(
      () => one.add("first"),
      () => other.add("second"),
      () => one.add("third"),
    ),
  );
  await onBoth(listed, ["first", "second", "third"]);
});

test("each edits one message: the later text holds, and the other is in its history", async (t) => {
  const { devices, one, other, onBoth } = await pair(t);
  await one.add({ id: "ferry", content: "At nine" });
  await apart(devices, () =>
    inTurn(
      () => other.update("ferry", { text: "At ten" }),
      () => one.update("ferry", { text: "At noon" }),
    ),
  );
  await onBoth(listed, ["At noon"]);
  await onBoth(
    async (it) => (await it.history("ferry")).flatMap(({ before }) => before?.text ?? []),
    ["At nine", "At ten"],
  );
});

test("one edits what the other erases: it is erased with what either derived, on the relay too", async (t) => {
  const { user, devices, one, other, onBoth } = await pair(t, story());
  const id = await say(one, BEES);
  await apart(devices, async () => {
    await one.delete(id);
    await other.update(id, { text: LEEDS.said });
    await other.flush();
    assert.deepEqual(await facts(other), [LEEDS.fact]);
  });
  await onBoth((it) => listed(it, { kinds: ["message", "fact"], ended: true }), []);
  const late = await user.device();
  await late.sync();
  const lines = (await new Response(late.export()).text()).trim().split("\n").slice(1, -1);
  assert.doesNotMatch(lines.join(), /bees|Leeds/);
  assert.equal(await blobCount(late, server, user), lines.length);
});

test("each extracts facts from the same message: one fact for one statement", async (t) => {
  const { devices, one, other, onBoth } = await pair(t, story());
  await one.add(BEES.said);
  await apart(devices, () => Promise.all([one.flush(), other.flush()]));
  await Promise.all([one.flush(), other.flush()]);
  await meet(devices);
  await onBoth(facts, [BEES.fact]);
});

for (const first of [0, 1]) {
  test(`each learns a different home: the later statement holds, when device ${first} had the earlier`, async (t) => {
    const { devices, onBoth } = await pair(t, story());
    await apart(devices, () => Promise.all([say(devices[first], LEEDS), say(devices[1 - first], PORTO)]));
    await devices[0].flush();
    await meet(devices);
    await onBoth(facts, [PORTO.fact]);
    await onBoth((it) => facts(it, { ended: true }), [LEEDS.fact, PORTO.fact]);
  });
}

test("each adds a line to a full block: both lines stay, and the next write asks for room", async (t) => {
  const { devices, one, other, onBoth } = await pair(t);
  await one.editBlock("notes", { text: "Rows", limit: 20 });
  await apart(devices, () =>
    Promise.all([one.editBlock("notes", { append: "Keeps bees" }), other.editBlock("notes", { append: "Plays oboe" })]),
  );
  const lines = async (it) =>
    (await it.blocks())
      .find(({ name }) => name === "notes")
      .text.split("\n")
      .toSorted();
  await onBoth(lines, ["Keeps bees", "Plays oboe", "Rows"]);
  await refused(one.editBlock("notes", { append: "Swims" }), "block_full");
});

test("one clears and the other adds: what was cleared stays gone, and the new message stays", async (t) => {
  const { user, devices, one, other, onBoth } = await pair(t);
  await other.add(["old", "older"].map((content) => ({ content })));
  await apart(devices, () =>
    inTurn(
      () => other.add("new"),
      () => one.clear(),
    ),
  );
  await onBoth(listed, ["new"]);
  assert.equal(await blobCount(one, server, user), 2);
});

test("one stays away for a year: it brings nothing erased back, even to a relay that was emptied", async (t) => {
  const { user, devices, one, other, onBoth } = await pair(t);
  await one.add([{ id: "secret", content: "quagga" }, { content: "okapi" }]);
  await meet(devices);
  other.line.cut();
  await one.delete("secret");
  await one.sync();
  one.line.cut();
  const headers = { authorization: `Bearer ${server.secret}` };
  await fetch(`${server.url}/purrsist/v1/deleteUser`, {
    method: "POST",
    headers,
    body: JSON.stringify({ user: user.name }),
  });
  assert.equal(await blobCount(one, server, user), 0);

  other.line.offline = false;
  await other.sync();
  one.line.offline = false;
  await meet(devices);
  await onBoth(listed, ["okapi"]);
  assert.equal(await blobCount(one, server, user), 2);
});

test("a device with no LLM receives the facts that another made, of its own messages too", async (t) => {
  const [user, llm] = [await newUser(t, server), await scriptedLlm(story())];
  const [phone, laptop] = [await user.device(), await user.device({ llm: { ...llm.settings, quietMs: 0 } })];
  t.after(llm.close);
  await phone.add(BEES.said);
  await until(async () => (await facts(phone)).length > 0);
  assert.deepEqual([await facts(phone), await facts(laptop), llm.calls.length], [[BEES.fact], [BEES.fact], 1]);
});

test("a stored result of the memory's tools is emptied when another device erases what it may quote", async (t) => {
  const { devices, one, other, onBoth } = await pair(t);
  await one.add({ id: "secret", content: "quagga" });
  await apart(devices, async () => {
    await one.delete("secret");
    const call = { id: "1", type: "function", function: { name: "search_memory", arguments: "{}" } };
    await other.add(
      [
        { role: "assistant", content: null, tool_calls: [call] },
        { role: "tool", tool_call_id: "1", content: JSON.stringify({ source: "purrsist", results: ["quagga"] }) },
      ],
      { conversation: "agent" },
    );
  });
  await onBoth(async (it) => /quagga/.test(await new Response(it.export()).text()), false);
});

test("it runs by itself, names the records, and tells its state while offline", async (t) => {
  const { one, other } = await pair(t);
  const [changes, states, errors] = [[], [], []];
  other.on("change", (change) => changes.push(change));
  one.on("sync", ({ state }) => states.push(state));
  one.on("error", (error) => errors.push(error));
  await one.add({ id: "a", content: "The key is under the mat" });
  await until(() => changes.length > 0);
  assert.deepEqual(
    [changes, await found(other, "mat")],
    [[{ origin: "sync", ids: ["a"] }], ["The key is under the mat"]],
  );

  await one.sync();
  one.line.cut();
  await one.add({ id: "b", content: "Written in a tunnel" });
  await refused(one.sync(), "network_failed");
  const { state, unsent, error } = (await one.stats()).sync;
  assert.deepEqual([state, unsent, error.code], ["offline", 1, "network_failed"]);
  one.line.offline = false;
  await until(() => changes.length > 1 && states.at(-1) === "synced");
  assert.deepEqual([changes[1].ids, states.includes("offline"), errors], [["b"], true, []]);
});

test("no call waits for a relay that never answers", async (t) => {
  const user = await newUser(t, server);
  const memory = await user.device({
    sync: { url: server.url, token: user.token, fetch: () => new Promise(() => {}) },
  });
  await memory.add("Still here");
  await memory.flush();
  assert.deepEqual([await found(memory, "here"), (await memory.stats()).sync.unsent], [["Still here"], 1]);
  await memory.close();
  await memory.close({ abort: true });
});

test("only what is new is sent, a photo goes in pieces, and closing sends the rest", async (t) => {
  const { user, devices, one, other } = await pair(t);
  const content = [
    { type: "text", text: "A photo" },
    { type: "image", data: "A1b2".repeat(1_500_000) },
  ];
  await one.add([{ id: "photo", content }, ...Array.from({ length: 2500 }, (_, n) => ({ content: `Note ${n}` }))]);
  await meet(devices);
  assert.deepEqual([(await other.get("photo")).content, (await other.stats()).messages], [content, 2501]);

  await one.close();
  const again = await user.device({ storage: one.storage });
  await again.update("photo", { metadata: { liked: true } });
  await again.add("One more");
  await again.close();
  await until(async () => (await other.stats()).messages === 2502);
  assert.ok([...again.line.sent, ...again.line.received].join("").length < 4000);
});

test("two handles on one store that send a photo at once do not mix their pieces", async (t) => {
  const { user, one, other } = await pair(t);
  const [twin, errors] = [await user.device({ storage: one.storage }), []];
  other.on("error", (error) => errors.push(error));
  await meet([one, twin, other]);
  const content = [{ type: "image", data: "A1b2".repeat(1_000_000) }];
  await one.add({ id: "photo", content });
  await Promise.all([one.sync(), twin.sync()]);
  await other.sync();
  assert.deepEqual([(await other.get("photo")).content, errors], [content, []]);
});

test("a new key is no conflict: it empties no stored result, and asks the LLM nothing", async (t) => {
  const { user, llm, one, other } = await pair(t, story());
  await one.delete((await one.add("erased long ago")).ids[0]);
  await say(one, BEES);
  await say(one, LEEDS);
  await one.add({
    role: "tool",
    tool_call_id: "1",
    content: JSON.stringify({ source: "purrsist", results: ["okapi"] }),
  });
  await one.sync();
  await Promise.all([one.close(), other.close()]);
  const [calls, keys] = [llm.calls.length, { key: await generateKey(), previousKey: user.key }];
  const phone = await user.device({ ...keys, llm: llm.settings });
  await phone.sync();
  await phone.flush();
  assert.deepEqual([/okapi/.test(await new Response(phone.export()).text()), llm.calls.length], [true, calls]);
});
