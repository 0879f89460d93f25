// SQLite's write-ahead log: when it is copied into the file, how it is synced, and what stays in it.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { listUsers } from "purrsist";
import { filesHolding, listed, open, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

const { prepare } = Database.prototype;
const row = (database, sql) => prepare.call(database, sql).raw().all([])[0];
const openIn = (t, path) => open(t, { storage: { path }, embedder: false });

async function opened(t) {
  const path = temporaryFolder();
  const memory = await openIn(t, path);
  const file = join(
    path,
    readdirSync(path).find((name) => name.endsWith(".sqlite")),
  );
  const stranger = new Database(file);
  t.after(() => stranger.close());
  return { path, file, memory, stranger };
}

/** Calls `see(connection, sql)` just before the package prepares a statement. */
function beforeEachStatement(t, see) {
  t.mock.method(Database.prototype, "prepare", function (sql) {
    see(this, sql);
    return prepare.call(this, sql);
  });
}

/**
 * SQLite loses commits if, within one checkpoint, a writer starts the log again and the checkpoint then copies.
 * This tries both steps in turn, and says whether the locks of the moment allowed them.
 */
function canRestartAndCopy(stranger, file) {
  const salt = () => readFileSync(`${file}-wal`).toString("hex", 16, 24);
  const checkpoint = () => row(stranger, "PRAGMA wal_checkpoint(PASSIVE)");
  checkpoint();
  const before = salt();
  try {
    stranger.exec("PRAGMA user_version = 1");
  } catch (error) {
    assert.equal(error.code, "SQLITE_BUSY");
    return false;
  }
  const [, , copied] = checkpoint();
  return salt() !== before && copied > 0;
}

const CHECKPOINTS = {
  opening: ({ path }, t) => openIn(t, path),
  erasing: ({ memory }) => memory.delete("first"),
  "a log that has grown long": ({ memory }) => memory.add(Array(6).fill("ballast ".repeat(100_000))),
};

for (const [occasion, act] of Object.entries(CHECKPOINTS)) {
  test(`no other writer can start the log again under the checkpoint for ${occasion}`, async (t) => {
    const store = await opened(t);
    await store.memory.add({ id: "first", content: "The ferry leaves at six." });
    assert.ok(canRestartAndCopy(store.stranger, store.file), "with no lock held, it can");
    const exposed = [];
    beforeEachStatement(t, (_, sql) => {
      // Only once, because these writes keep a checkpoint from finishing.
      if (/wal_checkpoint/.test(sql) && exposed.length < 2) exposed.push(canRestartAndCopy(store.stranger, store.file));
    });
    await act(store, t);
    assert.deepEqual(new Set(exposed), new Set([false]));
  });
}

test("every connection syncs through the drive's cache, and leaves checkpoints to the store", async (t) => {
  const settings = new Set();
  beforeEachStatement(t, (connection, sql) => {
    if (!sql.includes("user_version")) return;
    const names = ["fullfsync", "checkpoint_fullfsync", "store.synchronous", "wal_autocheckpoint"];
    settings.add(names.map((name) => row(connection, `PRAGMA ${name}`)[0]).join());
  });
  const { path, memory } = await opened(t);
  await memory.clear();
  await listUsers({ storage: { path } });
  assert.deepEqual([...settings], ["1,1,2,0"]);
});

test("the log stays short however much is added, and a copy of the open folder has every commit", async (t) => {
  const { path, file, memory } = await opened(t);
  for (let n = 0; n < 60; n++) {
    await memory.add(`Crate ${n} ${"ballast ".repeat(30_000)}`);
    assert.ok(statSync(`${file}-wal`).size < 5 << 20);
  }
  const copy = temporaryFolder();
  cpSync(path, copy, { recursive: true });
  assert.equal((await (await openIn(t, copy)).stats()).messages, 60);
});

const ERASURES = {
  delete: (memory) => memory.delete("secret"),
  clear: (memory) => memory.clear(),
};

for (const [name, erase] of Object.entries(ERASURES)) {
  test(`${name} fails while another program's read keeps the bytes, which go when that read ends`, async (t) => {
    const { path, memory, stranger } = await opened(t);
    await memory.add({ id: "secret", content: "The code is brindlewick." });
    stranger.exec("BEGIN");
    row(stranger, "SELECT count(*) FROM records");

    // A fast clock, to spare the wait.
    let now = performance.now();
    const clock = t.mock.method(performance, "now", () => (now += 1000));
    await refused(() => erase(memory), "storage_busy", /erased, but their bytes stay/);
    clock.mock.restore();
    assert.deepEqual(await listed(memory), []);
    assert.notDeepEqual(filesHolding(path, "brindlewick"), []);

    stranger.exec("COMMIT");
    for (let looks = 0; filesHolding(path, "brindlewick").length > 0; looks++) {
      assert.ok(looks < 600, "The bytes stay.");
      await sleep(100);
    }
  });
}
