import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deleteUser, listUsers, MemoryStore, openMemory } from "purrsist";
import { folderStorage } from "../../pkg/dist/store/folder.js";
import { MARKER, MARKER_FORMS, plant, tablesHolding } from "../support/marker.js";
import { filesHolding, found, listed, open, refused } from "../support/memory.js";
import { run } from "../support/process.js";
import { EVERYTHING, StoreWithQuota } from "../support/quota.js";
import { keeper, letters } from "../support/reference.js";
import { temporaryFolder } from "../support/setup.js";

const notes = (count) => Array.from({ length: count }, (_, n) => ({ id: `n${n}`, content: `Note ${n} on ferries` }));
const databaseIn = (folder) =>
  join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".sqlite")),
  );
const troubles = async (memory) => (await memory.stats()).errors.map(({ code }) => code);

test("forget leaves no form of a word in any byte, though it was in facts, words and snapshots", async (t) => {
  const path = temporaryFolder();
  const memory = await open(t, { user: "ada", storage: { path }, embedder: letters, llm: keeper });
  assert.ok((await plant(memory, MARKER)).some((fact) => fact.includes(MARKER)));
  const store = await folderStorage(path).open("ada");
  t.after(() => store.close());
  assert.deepEqual(tablesHolding(await store.scan(EVERYTHING)), ["R", "r", "w"]);
  const holders = () => MARKER_FORMS.flatMap((form) => filesHolding(path, form));
  assert.notDeepEqual(holders(), []);

  await memory.forget({ conversation: "private" });
  assert.deepEqual(holders(), []);
  await memory.flush();
  assert.deepEqual(holders(), [], "nor in what is made again");
  assert.deepEqual(await listed(memory, { kinds: ["fact"] }), ["User keeps bees"]);
});

test("a store with no room for any put refuses adds and edits whole, and still erases", async (t) => {
  const storage = new StoreWithQuota();
  const [memory, other] = [await open(t, { storage, embedder: letters }), await open(t, { storage, embedder: false })];
  await memory.add([...notes(2), { id: "secret", content: "The code is brindlewick." }]);
  await memory.idle();
  assert.equal((await listed(other)).length, 3);
  storage.full = true;

  const before = storage.scan(EVERYTHING);
  await refused(() => memory.add("One more."), "storage_full");
  await refused(() => memory.update("n0", { text: "Changed." }), "storage_full");
  assert.deepEqual(storage.scan(EVERYTHING), before);

  assert.deepEqual(await memory.delete("secret"), { messages: 1, facts: 0 });
  assert.equal(storage.holds("brindlewick"), false);
  for (const handle of [memory, other]) assert.doesNotMatch((await found(handle, "brindlewick")).join(), /brindlewick/);
  assert.deepEqual(await troubles(memory), []);

  storage.full = false;
  await memory.add("There is room again.");
  assert.deepEqual([(await other.stats()).messages, await troubles(other)], [3, []]);

  storage.full = true;
  await memory.clear();
  assert.deepEqual([storage.holds("ferries"), await listed(memory), await listed(other)], [false, [], []]);
});

/** Runs a shell script with a disk of its own at `$1`, where this system lets a user mount one. */
const onSmallDisk = (script, ...args) =>
  run("unshare", ["-rm", "sh", "-c", `mount -t tmpfs -o size=7m tmpfs "$1" && ${script}`, "sh", ...args]);
const cannotMount = await onSmallDisk("true", temporaryFolder()).then(
  () => false,
  () => "needs a Linux that lets a user mount a tmpfs",
);

async function fillTheDisk(path) {
  const { openMemory } = await import("purrsist");
  const { appendFileSync, readdirSync, readFileSync } = await import("node:fs");
  const reopen = () => openMemory({ storage: { path }, embedder: false });
  const holds = (text) => readdirSync(path).some((name) => readFileSync(`${path}/${name}`).includes(text));
  const takeTheRest = () => {
    try {
      appendFileSync(`${path}/other`, Buffer.alloc(8 << 20));
    } catch {
      // It is full now.
    }
  };
  let memory = await reopen();
  for (const word of ["quillfrond", "vexmoor"]) await memory.add({ id: word, content: `${word} `.repeat(3000) });
  const seen = { added: 0 };
  try {
    for (; ; seen.added++) await memory.add("ballast ".repeat(4000));
  } catch (error) {
    seen.refusal = error.code;
  }
  takeTheRest();
  await memory.delete("quillfrond");
  seen.holds = [holds("quillfrond"), holds("vexmoor")];
  await memory.close();
  takeTheRest();
  memory = await reopen();
  await memory.delete("vexmoor");
  seen.holds.push(holds("vexmoor"));
  seen.kept = (await memory.stats()).messages;
  await memory.clear();
  await memory.add("There is room again.");
  console.log(JSON.stringify(seen));
}

test("on a full disk an add is refused, and opening and erasing work", { skip: cannotMount }, async () => {
  const program = `await (${fillTheDisk})(process.argv[1])`;
  const printed = await onSmallDisk(
    '"$2" --input-type=module --eval "$3" "$1"',
    temporaryFolder(),
    process.execPath,
    program,
  );
  const { added, ...seen } = JSON.parse(printed);
  assert.ok(added > 10);
  assert.deepEqual(seen, { refusal: "storage_full", holds: [false, true, false], kept: added });
});

test("a file that is removed under an open memory acknowledges no more writes", async (t) => {
  const options = { storage: { path: temporaryFolder() }, embedder: false };
  const memory = await open(t, options);
  await memory.add("Before.");
  rmSync(options.storage.path, { recursive: true });
  const next = await open(t, options);
  await next.add("Afresh.");
  await refused(() => memory.add("Into the void."), "storage_failed", /removed or replaced/);
  await memory.close();
  assert.deepEqual(await listed(await open(t, options)), ["Afresh."]);
});

test("whichever page of the file is ruined or cut off, the memory is whole or says that it is damaged", async () => {
  const original = temporaryFolder();
  const options = (path) => ({ user: "ada", storage: { path }, embedder: false });
  const memory = await openMemory(options(original));
  await memory.add(notes(250));
  await memory.close();
  const bytes = readFileSync(databaseIn(original));
  const outcomes = new Set();

  async function outcomeOf(damaged) {
    const path = temporaryFolder();
    cpSync(original, path, { recursive: true, filter: (name) => !name.endsWith(".reserve") });
    writeFileSync(databaseIn(path), damaged);
    let reopened;
    try {
      reopened = await openMemory(options(path));
      const texts = await listed(reopened, { limit: 1000 });
      assert.ok(texts.every((text) => /^Note \d+ on ferries$/.test(text)));
      if (texts.length < 250) assert.deepEqual(await troubles(reopened), ["storage_damaged"]);
      await reopened.add("One more.");
      return texts.length < 250 ? "some left out" : "whole";
    } catch (error) {
      assert.equal(error.code, "storage_damaged", error.stack);
      return "refused";
    } finally {
      await reopened?.close();
      await deleteUser("ada", { storage: { path } });
      assert.deepEqual([filesHolding(path, "ferries"), await listUsers({ storage: { path } })], [[], []]);
      rmSync(path, { recursive: true });
    }
  }
  for (let at = 0; at < bytes.length; at += 4096) {
    outcomes.add(await outcomeOf(Buffer.from(bytes).fill(0, at, at + 4096)));
    outcomes.add(await outcomeOf(Buffer.from(bytes).fill("?", at + 3990, at + 4000)));
    if (at % 16_384 === 4096) outcomes.add(await outcomeOf(bytes.subarray(0, at)));
  }
  assert.deepEqual([...outcomes].toSorted(), ["refused", "some left out", "whole"]);
});

test("a damaged snapshot is made again, and a damaged record is left out and reported", async (t) => {
  const storage = new MemoryStore();
  const first = await open(t, { user: "u", storage, embedder: false });
  await first.add(notes(1030));
  await first.idle();
  const entry = (table) => storage.scan(EVERYTHING).findLast(([key]) => key[2] === table.codePointAt(0));
  const snapshot = entry("R");
  const writes = [snapshot, entry("r")].map(([key, value]) => ({ type: "put", key, value: value.toReversed() }));
  storage.commit({ guard: { key: Uint8Array.of(0) }, writes });

  const memory = await open(t, { user: "u", storage, embedder: false });
  await memory.idle();
  assert.deepEqual([(await memory.stats()).messages, await troubles(memory)], [1029, ["storage_damaged"]]);
  assert.deepEqual(entry("R"), snapshot);
});

test("a real trap, of running out of memory, fails one call, and every memory goes on", async () => {
  const program = async ({ openMemory, deleteUser, MemoryStore }) => {
    const embedder = { id: "lengths", dimensions: 2, embed: (texts) => texts.map((text) => [1, text.length]) };
    const storage = new MemoryStore();
    const [greedy, bystander, deleted] = await Promise.all(
      ["greedy", "bystander", "deleted"].map((user) => openMemory({ user, storage, embedder })),
    );
    const outcome = (call) =>
      call.then(
        () => "ok",
        ({ code }) => code,
      );
    const overflow = () => greedy.add(Array.from({ length: 20 }, () => ({ content: "word ".repeat(200_000) })));
    for (const memory of [greedy, bystander, deleted]) await memory.add("Before the trap.");
    await deleteUser("deleted", { storage });

    const { message } = await overflow().catch((error) => error);
    const seen = { message, deleted: await outcome(deleted.add("Written back.")) };
    for (const memory of [greedy, bystander]) {
      await memory.add("After the trap.");
      await memory.idle();
    }
    seen.counts = (await Promise.all([greedy.stats(), bystander.stats()])).map((it) => [it.messages, it.vectors]);
    seen.again = await Promise.all([overflow(), bystander.list(), overflow(), greedy.list()].map(outcome));
    await greedy.close();
    seen.reopened = (await (await openMemory({ user: "greedy", storage, embedder })).list()).items.length;
    return seen;
  };
  // 48 MB for each wasm module.
  const source = `console.log(JSON.stringify(await (${program})(await import("purrsist"))))`;
  const printed = await run(process.execPath, ["--wasm-max-mem-pages=768", "--input-type=module", "--eval", source]);
  const { message, ...seen } = JSON.parse(printed);
  assert.match(message, /failed in add \(.*unreachable.*Earlier writes are safe/);
  const counts = [
    [2, 2],
    [2, 2],
  ];
  assert.deepEqual(seen, {
    deleted: "user_deleted",
    counts,
    again: ["internal", "ok", "internal", "closed"],
    reopened: 2,
  });
});
