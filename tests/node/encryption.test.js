// The `key` option, and encrypted exports.
import assert from "node:assert/strict";
import { test } from "node:test";
import { deleteUser, generateKey, listUsers, MemoryStore, openMemory } from "purrsist";
import { filesHolding, found, listed, open, realModel, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const [key, otherKey] = [await generateKey(), await generateKey()];
const keywords = { embedder: false };

test("a key can be written down: case, spaces and dashes are free, and each slip is caught", async (t) => {
  assert.match(key, /^purr1(-[a-z0-9]{4}){8}-[a-z0-9]{6}$/);
  const storage = new MemoryStore();
  await (await open(t, { ...keywords, storage, key })).add("kept");
  const copied = ` ${key.toUpperCase().replaceAll("-", " ")}\n`;
  assert.deepEqual(await listed(await open(t, { ...keywords, storage, key: async () => copied })), ["kept"]);
  for (const { index } of key.matchAll(/\w/g)) {
    const slip = key.slice(0, index) + (key[index] === "q" ? "z" : "q") + key.slice(index + 1);
    await refused(openMemory({ storage: "memory", key: slip }), "invalid_argument", /^key is mistyped/);
  }
});

test("a key that was never set is refused, and is not taken for no key", async () => {
  const sync = { url: "http://127.0.0.1:1", token: "t" };
  for (const options of [{ key: undefined }, { key: "" }, { key: () => null }, { sync }, { previousKey: key }]) {
    await refused(openMemory({ storage: "memory", ...options }), "missing_key");
  }
  await refused(openMemory({ storage: "memory", key: "correct horse battery staple" }), "invalid_argument");
});

test("opening a plain store with a key leaves no plain byte, and keeps its vectors", async (t) => {
  const where = { storage: { path: temporaryFolder() }, embedder: realModel };
  const plain = await open(t, where);
  await plain.add([{ content: "I keep a quagga in the shed" }, { content: "The ferry is late" }], {
    conversation: "okapi",
  });
  await plain.idle();
  assert.notDeepEqual(filesHolding(where.storage.path, "quagga"), []);

  const sealed = await open(t, { ...where, key });
  for (const word of ["quagga", "okapi", "MiniLM"]) assert.deepEqual(filesHolding(where.storage.path, word), []);
  assert.deepEqual(
    [(await sealed.stats()).vectors, await found(sealed, "pet animal", { limit: 1 })],
    [2, ["I keep a quagga in the shed"]],
  );
  await refused(plain.add("too late"), "missing_key");
});

test("a wrong or missing key has its own error, and a repair changes nothing", async (t) => {
  const where = { ...keywords, user: "tester", storage: new MemoryStore() };
  const all = () => where.storage.scan({ start: Uint8Array.of(0), end: Uint8Array.of(255), limit: 1000 });
  const memory = await open(t, { ...where, key });
  await memory.add("kept");
  const before = all();
  await refused(openMemory({ ...where, repair: true }), "missing_key");
  await refused(openMemory({ ...where, repair: true, key: otherKey }), "wrong_key");
  assert.deepEqual(all(), before);

  assert.deepEqual(await listUsers({ storage: where.storage }), ["tester"]);
  await deleteUser("tester", { storage: where.storage });
  await refused(memory.add("late"), "user_deleted");
  assert.deepEqual(await listed(await open(t, { ...where, key: otherKey })), []);
  assert.deepEqual(await listUsers({ storage: where.storage }), []);
});

test("an encrypted export opens with its key alone, and only whole and in order", async (t) => {
  const memory = await open(t, { ...keywords, key });
  await memory.add(Array.from({ length: 60 }, (_, n) => ({ content: `quagga ${n} ${"x".repeat(50_000)}` })));
  const file = await new Response(memory.export({ encrypt: true })).text();
  const [header, first, second, ...rest] = file.trimEnd().split("\n");
  assert.ok(!file.includes("quagga") && rest.length > 0);

  const into = async (options, source) => (await open(t, { ...keywords, ...options })).import(source);
  assert.equal((await into({ key }, `\ufeff${file.replaceAll("\n", "\r\n")}`)).imported, 60);
  assert.equal((await into({ key: otherKey, previousKey: key }, file)).imported, 60);
  await refused(into({}, file), "missing_key");
  await refused(into({ key: otherKey }, file), "wrong_key");
  for (const lines of [
    [header, second, first, ...rest],
    [header, first, second],
    [header, first, second.slice(0, -9)],
  ]) {
    await refused(into({ key }, lines.join("\n")), "invalid_argument", /cut short/);
  }
  await refused(new Response((await open(t, keywords)).export({ encrypt: true })).text(), "invalid_argument", /key/);
});
