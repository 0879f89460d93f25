import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { withMemory } from "../../pkg/dist/cloudflare/object/cache.js";

const CACHE_BYTES = 28_000_000;

function need(bytes, by = "callers") {
  const memory = { bytes, freed: false, free: () => (memory.freed = true) };
  return { owner: Symbol(), bytes, growth: 0, room: CACHE_BYTES, by, open: () => memory, memory };
}

test("a large memory gets in through an unbroken stream of small ones, and none is freed under its caller", async () => {
  const large = { served: false };
  const stream = async (ms) => {
    while (!large.served) {
      await withMemory(need(1000), (memory) => sleep(ms).then(() => assert.equal(memory.freed, false)));
    }
  };
  const streams = [7, 11, 13].map(stream);
  await withMemory(need(CACHE_BYTES), async () => {}).finally(() => (large.served = true));
  await Promise.all(streams);
});

test("background work that waits on an endpoint makes way for a caller", async () => {
  const job = need(CACHE_BYTES, "jobs");
  await new Promise((started) => void withMemory(job, () => new Promise(() => started())));
  await withMemory(need(1000), async () => assert.equal(job.memory.freed, true));
});
