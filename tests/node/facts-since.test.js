// `llm.since`: what was said earlier is kept from the model, and waits for one that may see it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openMemory } from "purrsist";
import { scriptedLlm } from "../support/llm.js";
import { listed, open, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

test("no prompt has an earlier message, fact or summary, and they are read once `since` is gone", async (t) => {
  const llm = await scriptedLlm({
    extract: ({ text }) => (text.includes("live") ? [`User said: ${text}`] : []),
    summarize: () => "A summary of Leeds.",
  });
  t.after(llm.close);
  const where = { storage: { path: temporaryFolder() }, embedder: false };
  const chatter = (count, at) => Array.from({ length: count }, (_, n) => ({ content: `Leeds is wet, day ${n}.`, at }));

  const trusted = await open(t, { ...where, llm: llm.settings });
  await trusted.add([{ content: "I live in Leeds.", at: "2025-01-01" }, ...chatter(70, "2025-01-02")], {
    conversation: "one",
  });
  await trusted.flush();
  await trusted.close();
  const alone = await open(t, where);
  await alone.add([...chatter(15, "2025-02-01"), { content: "I live near Leeds zoo.", at: "2025-02-02" }], {
    conversation: "one",
  });
  await alone.remember("User was born in Leeds", { at: "2025-02-03" });
  await alone.close();

  llm.calls.length = 0;
  const memory = await open(t, { ...where, llm: { ...llm.settings, since: "2025-06-01" } });
  await memory.add(["I live in Porto.", "I live by the river."], { conversation: "one", at: "2025-06-01" });
  await memory.flush();
  await memory.window("one", { tokens: 500 });
  assert.match(JSON.stringify(llm.calls), /Porto/);
  assert.doesNotMatch(JSON.stringify(llm.calls), /Leeds/);
  assert.equal((await memory.stats()).pending.llm, 0);
  await memory.close();

  const later = await open(t, { ...where, llm: llm.settings });
  await later.flush();
  assert.match(String(await listed(later, { kinds: ["fact"] })), /Leeds zoo/);
});

test("a `since` that is no time is refused", () =>
  refused(
    openMemory({ storage: "memory", embedder: false, llm: { complete: () => "", since: "soon" } }),
    "invalid_argument",
    /llm\.since/,
  ));
