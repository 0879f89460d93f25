// Many tabs, and the faults that any browser's driver can cause.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inOwnWorker, storedEntries, useBareSite } from "../support/bare-site.js";
import { launchBrowser, newProfile } from "../support/browser.js";
import { BEES, story } from "../support/facts.js";
import { holdNextCall, scriptedLlm } from "../support/llm.js";
import { MARKER, plant, tablesHolding } from "../support/marker.js";
import { assertAgreed, ownFacts, WRITERS, writeWithOthers } from "../support/writers.js";

const site = useBareSite(launchBrowser);
const newTab = async (t) => site.tab(await newProfile(t, site.browser));

test("two handles on IndexedDB follow a plain list through random operations and reopening", async (t) => {
  const done = await (
    await newTab(t)
  ).evaluate(async () => {
    const { followsReference } = await import("/tests/support/reference.js");
    return followsReference(window.purrsist.openMemory, 4, 100);
  });
  assert.ok(done.reopen > 0 && done.forget > 0, JSON.stringify(done));
});

for (const failure of ["before it lands", "after it landed"]) {
  test(`nothing is lost or half done when each write to IndexedDB in turn fails ${failure}`, async (t) => {
    const program = `async ({ openMemory }) => {
      const { failsEachWrite } = await import(location.origin + "/tests/support/reference.js");
      const { indexedDbStorage } = await import(location.origin + "/pkg/dist/store/indexed-db.js");
      return failsEachWrite(openMemory, await indexedDbStorage.open("ada"), ${JSON.stringify(failure)});
    }`;
    const writes = await inOwnWorker(await newTab(t), program);
    assert.ok(writes > 12, writes);
  });
}

test("four tabs that write at once end with the same contents, and each job is run by one", async (t) => {
  const llm = await scriptedLlm({ extract: ownFacts });
  t.after(llm.close);
  const profile = await newProfile(t, site.browser);
  const tabs = [];
  for (const name of WRITERS) {
    const input = JSON.stringify({ name, options: { llm: llm.settings } });
    tabs.push(await site.tab(profile));
    await tabs.at(-1).evaluate(`void (window.written = (${writeWithOthers})(purrsist.openMemory, ${input}))`);
  }
  assertAgreed(await Promise.all(tabs.map((tab) => tab.evaluate(() => window.written))), llm);
});

test("after deleteUser in another tab, a job in flight writes nothing, and calls say why", async (t) => {
  const script = story();
  const llm = await scriptedLlm(script);
  t.after(llm.close);
  const call = holdNextCall(script);
  const profile = await newProfile(t, site.browser);
  const [working, deleting] = [await site.tab(profile), await site.tab(profile)];
  await working.evaluate(
    async ([settings, said]) => {
      const { letters } = await import("/tests/support/reference.js");
      window.memory = await window.purrsist.openMemory({ user: "ada", embedder: letters, llm: settings });
      await window.memory.add(said);
      window.flushed = window.outcome(window.memory.flush());
    },
    [llm.settings, BEES.said],
  );
  await call.arrived;

  await deleting.evaluate(() => window.purrsist.deleteUser("ada"));
  const left = await storedEntries(deleting, "ada");
  assert.doesNotMatch(left.join(), /bees/);
  call.release();
  const seen = await working.evaluate(async () => {
    const { memory, outcome, flushed } = window;
    return [await flushed, await outcome(memory.add("Too late.")), await outcome(memory.close())];
  });
  assert.deepEqual(seen, ["user_deleted", "user_deleted", "ok"]);
  assert.deepEqual(await storedEntries(deleting, "ada"), left);
});

test("forget leaves no form of a word in any record, though it was in facts, words and snapshots", async (t) => {
  const page = await newTab(t);
  await page.evaluate(async () => {
    const { keeper, letters } = await import("/tests/support/reference.js");
    window.memory = await window.purrsist.openMemory({ user: "ada", embedder: letters, llm: keeper });
  });
  const facts = await page.evaluate(`(${plant})(window.memory, ${JSON.stringify(MARKER)})`);
  assert.ok(facts.some((fact) => fact.includes(MARKER)));
  assert.deepEqual(tablesHolding(await storedEntries(page, "ada")), ["R", "r", "w"]);
  await page.evaluate(() => window.memory.forget({ conversation: "private" }));
  assert.deepEqual(tablesHolding(await storedEntries(page, "ada")), []);
});

test("when the browser drops the connection, the next call makes another", async (t) => {
  const seen = await inOwnWorker(await newTab(t), async ({ openMemory }) => {
    const { transaction } = IDBDatabase.prototype;
    const connections = new Set();
    let dropDuringWrite = false;
    IDBDatabase.prototype.transaction = function (...args) {
      connections.add(this);
      const begun = transaction.apply(this, args);
      if (dropDuringWrite && begun.mode === "readwrite") {
        dropDuringWrite = false;
        queueMicrotask(() => (begun.abort(), this.close()));
      }
      return begun;
    };
    const drop = () => connections.forEach((connection) => connection.close());
    const memory = await openMemory({ embedder: false });
    await memory.add("First.");
    drop();
    await memory.add("Second.");
    drop();
    const { length } = (await memory.list()).items;
    dropDuringWrite = true;
    const { code } = await memory.add("Cut off.").catch((error) => error);
    await memory.add("Third.");
    return [length, code, (await memory.list()).items.map(({ text }) => text), connections.size];
  });
  assert.deepEqual(seen, [2, "storage_failed", ["First.", "Second.", "Third."], 4]);
});

test("an evicted database begins again, and stats says so", async (t) => {
  const seen = await (
    await newTab(t)
  ).evaluate(async () => {
    const memory = await window.purrsist.openMemory({ user: "ada", embedder: false });
    await memory.add("Before.");
    await new Promise((resolve) => (indexedDB.deleteDatabase("purrsist:ada").onsuccess = resolve));
    await memory.add("After.");
    return [(await memory.list()).items.map(({ text }) => text), (await memory.stats()).errors];
  });
  assert.deepEqual(seen[0], ["After."]);
  assert.match(seen[1].map(({ code, message }) => `${code}: ${message}`).join(), /^storage_damaged: .*evicted/);
});

test("a trap fails one call, while another memory's read of IndexedDB is under way and succeeds", async (t) => {
  const seen = await inOwnWorker(await newTab(t), async ({ openMemory }) => {
    const memories = await Promise.all(["ada", "bob"].map((user) => openMemory({ user, embedder: false })));
    for (const memory of memories) await memory.add("Before.").then(() => memory.idle());
    await new Promise((resolve) => setTimeout(resolve, 100));
    // The engine's next reading of a store's answer throws through its frames, as a trap does.
    const { entries } = Object;
    Object.entries = (value) => {
      if (!Object.hasOwn(value, "values")) return entries(value);
      Object.entries = entries;
      throw new WebAssembly.RuntimeError("unreachable");
    };
    const count = async (memory) => (await memory.list()).items.length;
    const during = await Promise.all(memories.map((memory) => count(memory).catch(({ code }) => code)));
    for (const memory of memories) await memory.add("After.");
    const after = await Promise.all(memories.map(count));
    await Promise.all(memories.map((memory) => memory.close()));
    return [during.toSorted(), after];
  });
  assert.deepEqual(seen, [
    [1, "internal"],
    [2, 2],
  ]);
});

test("when the worker dies, calls fail with a clear error, and the memory opens again in a new one", async (t) => {
  const seen = await (
    await newTab(t)
  ).evaluate(async () => {
    const { purrsist, outcome, Worker, setInterval } = window;
    let worker;
    window.Worker = function (...args) {
      return (worker = new Worker(...args));
    };
    const memory = await purrsist.openMemory({ embedder: false });
    await memory.add("Before.");
    await new Promise((resolve) => setTimeout(resolve, 1100));
    const told = new Promise((resolve) => memory.on("error", resolve));

    window.setInterval = (run, ms) => setInterval(run, ms / 10);
    worker.terminate();
    const outcomes = [
      await outcome(memory.add("Unheard.")),
      await outcome(memory.list()),
      await outcome(memory.close()),
    ];
    window.setInterval = setInterval;
    const reopened = await purrsist.openMemory({ embedder: false });
    return { outcomes, message: (await told).message, texts: (await reopened.list()).items.map(({ text }) => text) };
  });
  assert.deepEqual([seen.outcomes, seen.texts], [["closed", "closed", "ok"], ["Before."]]);
  assert.match(seen.message, /Worker has ended.*openMemory again/);
});
