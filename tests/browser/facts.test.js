// Facts and events in a real browser, where the engine is in a worker and the LLM on another origin.
import assert from "node:assert/strict";
import { test } from "node:test";
import { needs, newProfile, openTab, useSite } from "../support/browser.js";
import { BEES, LEEDS, PORTO, story } from "../support/facts.js";
import { holdNextCall, scriptedLlm } from "../support/llm.js";

const site = useSite();

/** A tab whose memory has vectors of a toy embedder, and whose events are kept in `window.heard`. */
async function tab(profile, llm) {
  const page = await openTab(profile, site.url);
  await page.evaluate(async (settings) => {
    const embedder = { id: "lengths", dimensions: 2, embed: (texts) => texts.map((text) => [1, text.length]) };
    window.memory = await window.purrsist.openMemory({ user: "alice", embedder, llm: settings });
    window.heard = { change: [], progress: [], error: [] };
    for (const [type, events] of Object.entries(window.heard)) {
      window.memory.on(type, () => Promise.reject(new Error("a faulty listener")));
      window.memory.on(type, (event) => events.push(event));
    }
  }, llm);
  return page;
}

async function endpoint(t, script) {
  const llm = await scriptedLlm(script);
  t.after(llm.close);
  return llm;
}

const call = (page, method, ...args) => page.evaluate(([name, rest]) => window.memory[name](...rest), [method, args]);
const facts = async (page, options) => (await call(page, "list", { kinds: ["fact"], ...options })).items;

test("a page that closes in the middle of extraction leaves the job to the next, which does it once", async (t) => {
  const script = story();
  const [llm, profile] = [await endpoint(t, script), await newProfile(t, site.browser)];
  const held = holdNextCall(script);
  const closing = await tab(profile, { ...llm.settings, quietMs: 0 });
  const { ids } = await call(closing, "add", BEES.said);
  await held.arrived;
  await closing.close();
  held.release();

  // No flush, and a quiet time of two minutes: a job that was begun does not wait again.
  const next = await tab(profile, llm.settings);
  await next.waitForFunction(() => window.heard.progress.some((step) => step.stage === "facts" && step.done > 0));
  await call(next, "flush");
  const [fact, ...others] = await facts(next, { ended: true });
  assert.deepEqual([fact.text, fact.sources, others, llm.calls.length], [BEES.fact, ids, [], 2]);
  assert.equal((await call(next, "history", fact.id)).length, 1);
});

test("a tab hears of its own writes, its facts and another tab's, through Anthropic's protocol", async (t) => {
  const [llm, profile] = [await endpoint(t, story()), await newProfile(t, site.browser)];
  const [writer, watcher] = [await tab(profile, { ...llm.settings, provider: "anthropic" }), await tab(profile)];
  await watcher.evaluate(() =>
    window.memory.on("change", async () => (window.shown = (await window.memory.list({ kinds: ["fact"] })).items)),
  );
  for (const { said, at } of [LEEDS, PORTO]) {
    await call(writer, "add", said, { at });
    await call(writer, "flush");
  }
  await watcher.waitForFunction((fact) => window.shown?.length === 1 && window.shown[0].text === fact, PORTO.fact);
  const origins = (page) => page.evaluate(() => [...new Set(window.heard.change.map(({ origin }) => origin))]);
  assert.deepEqual([await origins(writer), await origins(watcher)], [["call", "background"], ["elsewhere"]]);
  assert.equal(llm.calls[0].headers["anthropic-dangerous-direct-browser-access"], "true");
});

test(
  "a background failure reaches the page as a MemoryError, and work resumes when it is online",
  needs("offline"),
  async (t) => {
    const [llm, profile] = [await endpoint(t, story()), await newProfile(t, site.browser)];
    const page = await tab(profile, { ...llm.settings, quietMs: 0 });
    await profile.setOffline(true);
    await call(page, "add", BEES.said);
    await page.waitForFunction(() => window.heard.error.length > 0);
    const told = await page.evaluate(() =>
      window.heard.error.map((it) => [it instanceof window.purrsist.MemoryError, it.code]),
    );
    assert.deepEqual(told, [[true, "llm_failed"]]);
    await profile.setOffline(false);
    await call(page, "flush");
    assert.equal((await facts(page))[0].text, BEES.fact);
  },
);
