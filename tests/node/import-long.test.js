// A long export, scaled down from bench/import.ts. It has a process of its own, where the parser's memory is fresh.
import assert from "node:assert/strict";
import { test } from "node:test";
import { initSync } from "../../pkg/wasm/importer.js";
import { longExport, markerOf, plainChat } from "../support/exports.js";
import { found, open } from "../support/memory.js";

test("keywords find a long export before it has any vectors", async (t) => {
  const embed = async (texts, { kind }) => (kind === "query" ? texts.map(() => [1, 0, 0, 0]) : new Promise(() => {}));
  const memory = await open(t, { embedder: { id: "stalled", dimensions: 4, embed } });
  const { imported } = await memory.import(longExport(1.5e6));
  const { vectors, pending } = await memory.stats();
  assert.deepEqual([vectors, pending.embed], [0, imported]);
  assert.match((await found(memory, markerOf(30)))[0], /parcel30x/);
});

test("the parser's memory does not grow with the file", async (t) => {
  const memory = await open(t, { embedder: false });
  // After the first, each copy is here already, so the engine has little to do.
  const chat = JSON.stringify(plainChat("same", Array(20).fill("word ".repeat(500))));
  async function* copies(count) {
    for (let n = 0; n < count; n++) yield Buffer.from((n ? "," : "[") + chat);
    yield Buffer.from("]");
  }
  const parserBytes = () => initSync().memory.buffer.byteLength;
  await memory.import(copies(40));
  const before = parserBytes();
  assert.equal((await memory.import(copies(300))).skipped, 6000);
  assert.ok(parserBytes() - before < 2 ** 20, `It grew from ${before} to ${parserBytes()} bytes`);
  assert.ok(parserBytes() < (300 * chat.length) / 2);
});
