// The stores that each format version wrote.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { root, temporaryFolder } from "../support/setup.js";

const here = join(root, "tests/formats");

/** `actual`, cut to the fields that `expected` has. A later release may add fields, and may lose none. */
function within(actual, expected, ignored) {
  if (Array.isArray(actual)) return actual.map((item, n) => within(item, expected?.[n], ignored));
  if (![actual, expected].every((value) => value && typeof value === "object")) return actual;
  const field = (key) => (ignored.includes(key) ? expected[key] : within(actual[key], expected[key], ignored));
  return Object.fromEntries(Object.keys(expected).map((key) => [key, field(key)]));
}

export const VERSIONS = readdirSync(here)
  .filter((name) => /^\d+$/.test(name))
  .map((version) => {
    const read = (name) => gunzipSync(readFileSync(join(here, version, `${name}.gz`)));
    const expected = JSON.parse(read("contents.json"));
    return {
      version,
      exported: read("export.jsonl"),
      /** A copy of the SQLite file, alone in a folder. */
      copy() {
        const path = temporaryFolder();
        const name = readdirSync(join(here, version))
          .find((file) => file.endsWith(".sqlite.gz"))
          .slice(0, -3);
        writeFileSync(join(path, name), read(name));
        return { path, file: join(path, name) };
      },
      assertWhole: (actual, ignored = []) => assert.deepEqual(within(actual, expected, ignored), expected),
    };
  });
