import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Database from "libsql";
import { folderStorage } from "../../pkg/dist/store/folder.js";
import { run } from "../support/process.js";
import { temporaryFolder } from "../support/setup.js";
import { seeded } from "../support/store-suite.js";

const put = (key, value) => ({ type: "put", key: Buffer.from(key), value: Buffer.from(value) });
const remove = (key) => ({ type: "delete", key: Buffer.from(key) });
const commit = (store, writes, erases = false) => store.commit({ guard: { key: Buffer.from("-") }, writes, erases });
const paths = (folder) => readdirSync(folder).map((name) => join(folder, name));
const allBytes = (folder) =>
  paths(folder)
    .map((path) => readFileSync(path, "latin1"))
    .join("");
const databaseIn = (folder) => paths(folder).find((path) => path.endsWith(".sqlite"));

async function openStore(t) {
  const folder = temporaryFolder();
  const store = await folderStorage(folder).open("ada");
  t.after(() => store.close());
  return { folder, store };
}

test("after an erasing commit no file holds a byte of any removed value, however pages were shuffled", async (t) => {
  const { folder, store } = await openStore(t);
  const random = seeded(3);
  const live = new Map();
  for (let round = 0, serial = 0; round < 20; round++) {
    const writes = Array.from({ length: 400 }, () => {
      const key = `key ${random(4000)}`;
      live.set(key, `<<${serial++}>>`);
      return put(key, live.get(key).repeat(1 + random(random(20) ? 40 : 2000)));
    });
    await commit(store, writes);
    const doomed = [...live.keys()].filter(() => random(3) === 0);
    for (const key of doomed) live.delete(key);
    await commit(store, doomed.map(remove), true);
    assert.deepEqual(new Set(allBytes(folder).match(/<<\d+>>/g)), new Set(live.values()));
  }
});

test("an erasing commit waits for another connection's read, and then leaves no byte", async (t) => {
  const { folder, store } = await openStore(t);
  await commit(store, [put("a", "a private remark")]);
  const reader = new Database(databaseIn(folder));
  reader.exec("BEGIN");
  reader.prepare("SELECT count(*) FROM records").all([]);
  const erasing = commit(store, [remove("a")], true);
  setTimeout(() => reader.exec("COMMIT"), 50);
  await erasing;
  assert.doesNotMatch(allBytes(folder), /private remark/);
});

test("rewriting values does not grow the file, and erasing everything shrinks it", async (t) => {
  const { folder, store } = await openStore(t);
  const fill = () =>
    commit(
      store,
      Array.from({ length: 300 }, (_, i) => put(`k${i}`, "v".repeat(3000))),
      true,
    );
  const size = () => statSync(databaseIn(folder)).size;
  await fill();
  const full = size();
  for (let i = 0; i < 3; i++) await fill();
  assert.ok(size() < full * 1.1, `${size()} after ${full}`);
  await commit(store, [{ type: "deleteRange", start: Buffer.from("k"), end: Buffer.from("l") }], true);
  assert.ok(size() < full / 10, `${size()} after ${full}`);
});

test("any user name gets a file of its own inside the folder, also where case is ignored", async () => {
  const folder = join(temporaryFolder(), "it's ?a #folder");
  const storage = folderStorage(folder);
  const users = [
    "ada",
    "Ada",
    "../ada",
    "a/d\\a",
    ".",
    "CON",
    "a\0b",
    " ",
    "é",
    "e\u0301",
    "猫",
    "\uFEFFx",
    "x".repeat(1024),
  ];
  for (const user of users) (await storage.open(user)).close();
  assert.equal(new Set(readdirSync(folder).map((name) => name.toLowerCase())).size, users.length);
  assert.deepEqual(readdirSync(join(folder, "..")), ["it's ?a #folder"]);
  assert.deepEqual((await storage.users()).toSorted(), users.toSorted());
});

test("looking for users creates nothing", async () => {
  const folder = join(temporaryFolder(), "absent");
  assert.deepEqual([await folderStorage(folder).users(), await folderStorage(folder).existing("ada")], [[], []]);
  assert.equal(existsSync(folder), false);
});

test("closing lets go of the files at once", { skip: !existsSync("/proc/self/fd") }, async () => {
  const folder = temporaryFolder();
  const held = () => paths("/proc/self/fd").filter((fd) => existsSync(fd) && readlinkSync(fd).startsWith(folder));
  const store = await folderStorage(folder).open("ada");
  await commit(store, [put("a", "1")]);
  assert.notDeepEqual(held(), []);
  store.close();
  assert.deepEqual(held(), []);
});

test("processes that create and write one store at once lose no commit", async () => {
  const folder = temporaryFolder();
  const program = `
    import { folderStorage } from "./pkg/dist/store/folder.js";
    const store = await folderStorage(process.argv[1]).open("ada");
    const key = Buffer.from("count");
    for (let done = 0; done < 40; ) {
      const [value] = await store.get([key]);
      const next = Buffer.from(String(Number(Buffer.from(value ?? "0")) + 1));
      const writes = [{ type: "put", key, value: next }];
      if (await store.commit({ guard: { key, value }, writes, erases: done % 5 === 0 })) done++;
    }
    store.close();`;
  await Promise.all([1, 2, 3, 4].map(() => run(process.execPath, ["--input-type=module", "-e", program, folder])));
  const store = await folderStorage(folder).open("ada");
  assert.equal(Buffer.from((await store.get([Buffer.from("count")]))[0]).toString(), "160");
  store.close();
});

test("a file that is damaged or too new is refused and left as it is", async () => {
  const folder = temporaryFolder();
  (await folderStorage(folder).open("ada")).close();
  const file = databaseIn(folder);
  const newer = readFileSync(file);
  newer.writeUInt32BE(99, 60); // The header's user_version.
  for (const [content, code] of [
    [newer, "format_too_new"],
    [Buffer.alloc(5000, "text"), "storage_damaged"],
  ]) {
    writeFileSync(file, content);
    await assert.rejects(folderStorage(folder).open("ada"), { name: "MemoryError", code });
    assert.ok(readFileSync(file).equals(content));
  }
});

test("a path that cannot be a folder is named in the error", async () => {
  const file = join(temporaryFolder(), "plain-file");
  writeFileSync(file, "");
  await assert.rejects(folderStorage(file).open("ada"), { code: "storage_failed", message: /plain-file/ });
});

test(
  "only their owner can read the files, unless someone has chosen otherwise",
  { skip: process.platform === "win32" },
  async (t) => {
    const { folder, store } = await openStore(t);
    const files = ["", "-wal", "-shm"].map((ending) => databaseIn(folder) + ending);
    const modes = () => files.map((file) => statSync(file).mode & 0o777);
    await commit(store, [put("a", "1")]);
    assert.deepEqual(modes(), [0o600, 0o600, 0o600]);

    // SQLite's default, and a group's.
    for (const [found, left] of [
      [0o644, 0o600],
      [0o660, 0o660],
    ]) {
      for (const file of files) chmodSync(file, found);
      (await folderStorage(folder).open("ada")).close();
      assert.deepEqual(modes(), [left, left, left]);
    }
  },
);
