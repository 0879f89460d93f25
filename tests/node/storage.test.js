import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deleteUser, listUsers } from "purrsist";
import { addFiller } from "../support/filler.js";
import { filesHolding, found, listed, open, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const onDisk = () => ({ storage: { path: temporaryFolder() }, embedder: false });

test("metadata named like the memory's own fields is plain data", async (t) => {
  const options = onDisk();
  const json = '{"user":"bob","user_id":"bob","id":"other","scope":"x","__proto__":{"polluted":true}}';
  const alice = await open(t, { ...options, user: "alice" });
  const { ids } = await alice.add("The ladder is in the shed.", { metadata: JSON.parse(json) });

  const [result] = (await alice.search("ladder")).results;
  assert.equal(result.id, ids[0]);
  assert.deepEqual(result.metadata, JSON.parse(json));
  assert.equal(result.metadata.polluted, undefined);
  assert.equal({}.polluted, undefined);
  assert.equal(await alice.get("other"), undefined);
  assert.deepEqual(await listed(alice, { filter: { metadata: { user_id: "bob" } } }), [result.text]);
  assert.deepEqual(await listUsers({ storage: options.storage }), ["alice"]);
  assert.deepEqual(await listed(await open(t, { ...options, user: "bob" })), []);
});

const ERASERS = {
  delete: (memory, id) => memory.delete(id),
  rewind: (memory, id) => memory.rewind(id),
  forget: (memory) => memory.forget({ conversation: "private" }),
  clear: (memory) => memory.clear(),
};

for (const [name, erase] of Object.entries(ERASERS)) {
  test(`${name} leaves the text in no result and no stored byte, also after reopening`, async (t) => {
    const storage = { path: temporaryFolder() };
    const memory = await open(t, { storage });
    await memory.add("The parcel is with the porter.", { conversation: "public" });
    const { ids } = await memory.add("The safe opens with quillfrond 8841.", {
      conversation: "private",
      metadata: { hint: "marzipanwharf" },
    });
    await memory.idle();
    await memory.update(ids[0], { text: "The safe now opens with vexmoor 2207." });
    await memory.idle();
    assert.notDeepEqual(filesHolding(storage.path, "vexmoor"), [], "the search of the files can see stored text");

    async function assertGone(handle) {
      const question = "What opens the safe?";
      const shown = [await handle.search(question), await handle.context(question), await handle.list()];
      assert.doesNotMatch(JSON.stringify([shown, await handle.conversations()]), /quillfrond|vexmoor|marzipanwharf/);
      assert.equal(await handle.get(ids[0]), undefined);
      for (const word of ["quillfrond", "vexmoor", "marzipanwharf"]) {
        assert.deepEqual(filesHolding(storage.path, word), [], word);
      }
    }
    await erase(memory, ids[0]);
    await assertGone(memory);
    await memory.close();
    await assertGone(await open(t, { storage }));
  });
}

test("closing and reopening gives the same results in the same order", async (t) => {
  const storage = { path: temporaryFolder() };
  const memory = await open(t, { storage });
  await addFiller(memory);
  // Edits and equal texts make the first handle's indexes differ from freshly built ones, if anything can.
  const twins = Array.from({ length: 4 }, () => ({ role: "user", content: "The gutters are leaking again." }));
  const { ids } = await memory.add(twins, { conversation: "twins", at: "2025-05-05T00:00:00Z" });
  await memory.delete(ids[1]);
  await memory.update(ids[2], { text: "The roof is leaking again." });
  await memory.forget({ conversation: "filler-3" });
  await memory.idle();

  const ask = (handle) =>
    Promise.all(
      ["leaking gutters", "something to bake", "money worries", "怎样清洗茶杯"].flatMap((query) => [
        handle.search(query, { limit: 25, now: "2026-01-01T00:00:00Z" }),
        handle.context(query, { now: "2026-01-01T00:00:00Z" }),
      ]),
    );
  const first = await ask(memory);
  assert.equal(first[0].results[0].conversation, "twins");
  await memory.close();

  const reopened = await open(t, { storage });
  await reopened.idle();
  assert.deepEqual(await ask(reopened), first);
});

test("two handles that write at once each find both writes, and see each other's deletes", async (t) => {
  const options = onDisk();
  const [left, right] = await Promise.all([open(t, options), open(t, options)]);
  const [{ ids }] = await Promise.all([left.add("A kayak is booked."), right.add("A canoe is booked.")]);
  for (const memory of [left, right]) {
    assert.deepEqual((await found(memory, "booked")).toSorted(), ["A canoe is booked.", "A kayak is booked."]);
  }
  await right.delete(ids[0]);
  assert.deepEqual(await found(left, "booked"), ["A canoe is booked."]);
});

test("users share nothing, whatever their names look like", async (t) => {
  const options = onDisk();
  const users = ["alice", "Alice", "a/b", "a%2Fb", "..", "con", "小明", "name with spaces.db"];
  for (const user of users) await (await open(t, { ...options, user })).add(`A note by ${user}`);
  for (const user of users) assert.deepEqual(await listed(await open(t, { ...options, user })), [`A note by ${user}`]);
  assert.deepEqual((await listUsers({ storage: options.storage })).toSorted(), users.toSorted());
});

test("deleteUser erases one user, stops that user's open handles, and lets the name start afresh", async (t) => {
  const options = onDisk();
  const { storage } = options;
  const alice = await open(t, { ...options, user: "alice" });
  const bob = await open(t, { ...options, user: "bob" });
  await alice.add("The locker code is brindlewick.");
  await bob.add("Choir is on Thursday.");

  await deleteUser("alice", { storage });
  await refused(() => alice.add("Written too late."), "user_deleted");
  await refused(() => alice.search("locker"), "user_deleted");
  assert.deepEqual(filesHolding(storage.path, "brindlewick"), []);
  assert.deepEqual(await listUsers({ storage }), ["bob"]);
  assert.deepEqual(await listed(bob), ["Choir is on Thursday."]);
  assert.deepEqual(await listed(await open(t, { ...options, user: "alice" })), []);
});

test("an empty folder has no users, and deleting one who never existed changes nothing", async () => {
  const { storage } = onDisk();
  await deleteUser("nobody", { storage });
  assert.deepEqual(await listUsers({ storage }), []);
});

test("a damaged file hides no other user", async (t) => {
  const options = onDisk();
  const { storage } = options;
  for (const user of ["alice", "bob", "carol"]) {
    const memory = await open(t, { ...options, user });
    await memory.add("The ladder is in the shed.");
    await memory.close();
  }
  const files = readdirSync(storage.path).filter((name) => name.endsWith(".sqlite"));
  const [alice, bob] = files.toSorted().map((name) => join(storage.path, name));
  writeFileSync(alice, Buffer.alloc(5000, "text"));
  // Bob's file still tells whose it is, but its head cannot be read.
  writeFileSync(bob, readFileSync(bob, "latin1").replaceAll('"format"', '"forma?"'), "latin1");
  await refused(() => open(t, { ...options, user: "bob" }), "storage_damaged", /head is unreadable/);

  const warned = once(process, "warning");
  assert.deepEqual(await listUsers({ storage }), ["bob", "carol"]);
  assert.ok((await warned)[0].message.includes(alice));
});

test("an embedder that the engine refuses fails at once, and creates no file", async (t) => {
  const { storage } = onDisk();
  const embedder = { id: "mine", dimensions: 1e6, embed: () => [] };
  await refused(() => open(t, { storage, embedder }), "limit_exceeded", /embedder\.dimensions/);
  assert.deepEqual(readdirSync(storage.path), []);
});

test("listUsers and deleteUser refuse bad arguments", async () => {
  const { storage } = onDisk();
  await refused(() => deleteUser("", { storage }), "invalid_argument", /user/);
  await refused(() => deleteUser(undefined, { storage }), "invalid_argument", /user/);
  await refused(() => deleteUser("alice", { storge: storage }), "invalid_argument", /storge/);
  await refused(() => listUsers({ storge: storage }), "invalid_argument", /storge/);
});
