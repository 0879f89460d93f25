// `purrsist/mem0` in a real browser, bundled as an app would, on IndexedDB and the real model.
import assert from "node:assert/strict";
import { test } from "node:test";
import { newProfile, openTab, useSite } from "../support/browser.js";
import { BEES, story } from "../support/facts.js";
import { scriptedLlm } from "../support/llm.js";

const site = useSite("mem0-site");

test("a page adds through Mem0's class, and the next finds the fact and resets", async (t) => {
  const [llm, profile] = [await scriptedLlm(story()), await newProfile(t, site.browser)];
  t.after(llm.close);
  const config = {
    llm: { provider: "openai", config: { baseURL: llm.settings.baseUrl, apiKey: "test-key" } },
    purrsist: { embedder: { url: "/model/" } },
  };
  const first = await openTab(profile, site.url);
  const { results } = await first.evaluate(
    ([given, said]) => new window.Memory(given).add(said, { userId: "alice" }),
    [config, BEES.said],
  );
  assert.deepEqual(results, [{ id: results[0].id, memory: BEES.fact, metadata: { event: "ADD" } }]);
  await first.close();

  const next = await openTab(profile, site.url);
  const [found, left] = await next.evaluate(async (given) => {
    const [memory, options] = [new window.Memory(given), { filters: { user_id: "alice" } }];
    const hits = await memory.search("honey", options);
    await memory.reset();
    return [hits.results, (await memory.getAll(options)).results];
  }, config);
  assert.deepEqual([found.map(({ id }) => id), left], [[results[0].id], []]);
});
