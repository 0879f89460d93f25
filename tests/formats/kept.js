// The stores that each format version wrote.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import Database from "libsql";
import { MemoryStore } from "purrsist";
import { root, temporaryFolder } from "../support/setup.js";
import { OPTIONS } from "./contents.js";

const here = join(root, "tests/formats");

/** `actual`, cut to the fields that `expected` has. A later release may add fields, and may lose none. */
function within(actual, expected, ignored) {
  if (Array.isArray(actual)) return actual.map((item, n) => within(item, expected?.[n], ignored));
  if (![actual, expected].every((value) => value && typeof value === "object")) return actual;
  const field = (key) => (ignored.includes(key) ? expected[key] : within(actual[key], expected[key], ignored));
  return Object.fromEntries(Object.keys(expected).map((key) => [key, field(key)]));
}

/** A folder of gzipped files. */
function folder(version, part) {
  const path = join(here, version, part);
  const read = (name) => gunzipSync(readFileSync(join(path, `${name}.gz`)));
  return {
    version,
    read,
    /** Copies the SQLite files into a new folder, which it returns with the first of them. */
    copy({ recursive = false } = {}) {
      const to = temporaryFolder();
      const names = readdirSync(path, { recursive })
        .filter((name) => name.endsWith(".sqlite.gz"))
        .map((name) => name.slice(0, -3));
      for (const name of names) {
        mkdirSync(dirname(join(to, name)), { recursive: true });
        writeFileSync(join(to, name), read(name));
      }
      return { path: to, file: join(to, names[0]) };
    },
    /** Compares the result of `contents` with what the release gave. */
    assertWhole(actual, ignored = []) {
      const expected = JSON.parse(read("contents.json"));
      assert.deepEqual(within(actual, expected, ignored), expected);
    },
  };
}

function store(version, part) {
  const kept = folder(version, part);
  /** Its `[key, value]` pairs as bytes, in order. They are the same in SQLite and in IndexedDB. */
  function entries() {
    const database = new Database(kept.copy().file);
    const sql = "SELECT hex(key), hex(substr(bytes, 1, length)) FROM records JOIN slots ON id = slot ORDER BY key";
    const rows = database.prepare(sql).raw().all([]);
    database.close();
    return rows.map((row) => row.map((hex) => new Uint8Array(Buffer.from(hex, "hex"))));
  }
  /** A new `MemoryStore` with those entries. In an app's own store, each key begins with the user's name. */
  function memoryStore() {
    const prefix = [...Buffer.from(OPTIONS.user), 255];
    const writes = entries().map(([key, value]) => ({ type: "put", key: Uint8Array.of(...prefix, ...key), value }));
    const storage = new MemoryStore();
    storage.commit({ guard: { key: writes[0].key }, writes });
    return storage;
  }
  const name = `format ${version}${part && ` (${part})`}`;
  return { ...kept, name, exported: kept.read("export.jsonl"), entries, memoryStore };
}

const having = (part, open) =>
  readdirSync(here)
    .filter((version) => /^\d+$/.test(version) && existsSync(join(here, version, part)))
    .map((version) => open(version, part));

/** What `write.js` wrote. */
export const VERSIONS = having("", store);
/** What `write-edited.js` wrote. */
export const EDITED = having("edited", store);
export const STORES = [...VERSIONS, ...EDITED];
/** What `write-object.js` wrote. */
export const OBJECTS = having("object", folder);
/** What `write-reader.js` wrote. */
export const READERS = having("reader", folder);
