// The summary that extraction is shown in a long conversation.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BEES, facts, say, story, withLlm } from "../support/facts.js";
import { fillerTexts } from "../support/filler.js";
import { filesHolding, found, listed } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

/** A summary that carries forward every boat's name that it was shown. */
const summarize = (task) => `Boats so far: ${[...new Set(JSON.stringify(task).match(/Zephyr\w+/g))].join(" ")}`;
const summaries = (memory) => listed(memory, { kinds: ["summary"] });

async function longChat(t) {
  const path = temporaryFolder();
  const script = { ...story(), summarize };
  const { llm, memory } = await withLlm(t, script, { storage: { path } });
  const chat = ["My boat is called Zephyrine.", ...fillerTexts.slice(1, 60)];
  const messages = chat.map((content, n) => ({ role: n % 2 ? "assistant" : "user", content }));
  const boat = await say(memory, { said: messages }, { conversation: "long" });
  await say(memory, { said: BEES.said }, { conversation: "long" });
  return { llm, memory, path, boat, script };
}

test("extraction is shown the summary of its own conversation, which apps see only if they ask", async (t) => {
  const { llm, memory } = await longChat(t);
  assert.match(llm.calls.at(-1).prompt, /Boats so far: Zephyrine/);
  assert.equal((await summaries(memory)).at(-1), "Boats so far: Zephyrine");
  assert.ok(!(await found(memory, "boats so far")).some((text) => text.startsWith("Boats")));
  await say(memory, { said: "Another matter entirely." });
  assert.doesNotMatch(llm.calls.at(-1).prompt, /Zephyrine/);
});

test("a short conversation costs no summary", async (t) => {
  const { llm, memory } = await withLlm(t, story());
  for (const said of fillerTexts.slice(0, 5)) await say(memory, { said }, { conversation: "short" });
  assert.deepEqual([llm.calls.filter(({ kind }) => kind === "summary"), await summaries(memory)], [[], []]);
});

test("erasing a message erases its own summary alone, and the facts that only saw that stay", async (t) => {
  const { llm, memory, path, boat } = await longChat(t);
  await say(memory, { said: fillerTexts.slice(60, 85).map((content) => ({ content })) }, { conversation: "long" });
  assert.deepEqual(await summaries(memory), ["Boats so far: Zephyrine", "Boats so far:"]);
  await memory.delete(boat);
  assert.deepEqual([...filesHolding(path, "Zephyrine"), ...filesHolding(path, "zephyrin")], []);
  llm.calls.length = 0;
  await memory.flush();
  assert.deepEqual([await facts(memory), await summaries(memory), llm.calls], [[BEES.fact], ["Boats so far:"], []]);
});

test("a fact that copied a word from a summary goes with the message that said it, also later", async (t) => {
  const { memory, path, boat, script } = await longChat(t);
  script.extract = ({ text }) => (text === "She is blue." ? [{ text: "Zephyrine is blue", quote: "She is blue" }] : []);
  await say(memory, { said: "She is blue." }, { conversation: "long" });
  await memory.delete((await memory.list({ kinds: ["summary"] })).items[0].id);
  assert.deepEqual(await facts(memory), [BEES.fact, "Zephyrine is blue"]);
  await memory.delete(boat);
  assert.deepEqual([await facts(memory), filesHolding(path, "ephyrin")], [[BEES.fact], []]);
});

test("after an edit, the summary is made again when an extraction needs it", async (t) => {
  const { memory, boat } = await longChat(t);
  await memory.update(boat, { text: "My boat is called Zephyrus." });
  await memory.flush();
  await say(memory, { said: "Where were we?" }, { conversation: "long" });
  assert.deepEqual(await summaries(memory), ["Boats so far: Zephyrus"]);
});
