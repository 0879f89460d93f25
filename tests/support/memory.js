// Opening memories in Node tests, and the assertions that they share.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { MemoryError, openMemory } from "purrsist";
import { modelFolder } from "./setup.js";

export const realModel = { path: modelFolder };

/** A memory with the real model, closed when the test `t` ends. It is not stored unless `options` says so. */
export async function open(t, options = {}) {
  const memory = await openMemory({ user: "tester", storage: "memory", embedder: realModel, ...options });
  t.after(() => memory.close());
  return memory;
}

export const texts = (items) => items.map((item) => item.text);

export const found = async (memory, query, options) => texts((await memory.search(query, options)).results);

export const listed = async (memory, options) => texts((await memory.list(options)).items);

/** Asserts that a call rejects with a MemoryError of this code, whose message matches `naming`. */
export async function refused(call, code, naming = /\w+ \w+/) {
  await assert.rejects(call, (error) => {
    assert.ok(error instanceof MemoryError, `expected a MemoryError, got ${error?.stack}`);
    assert.equal(error.code, code, error.message);
    assert.match(error.message, naming);
    return true;
  });
}

/** The files under a folder whose bytes hold this text. */
export function filesHolding(folder, text) {
  return readdirSync(folder, { recursive: true }).filter((name) => {
    const path = join(folder, name);
    return statSync(path).isFile() && readFileSync(path).includes(text);
  });
}
