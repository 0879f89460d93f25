// `purrsist/openai-agents` with the real SDK.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, assistant, MemorySession, run, tool, user } from "@openai/agents";
import { memoryTools, PurrsistSession } from "purrsist/openai-agents";
import { z } from "zod";
import { agentsModel } from "../support/frameworks.js";
import { found, listed, open } from "../support/memory.js";
import { scriptedChat } from "../support/providers.js";

const weather = tool({ name: "weather", description: "", parameters: z.object({}), execute: () => "Sunny in Faro" });

for (const protocol of ["chat", "responses"]) {
  test(`over ${protocol}, the model is sent what the SDK's own session would send`, async (t) => {
    const memory = await open(t, { embedder: false });
    async function requestsWith(session) {
      const chat = await scriptedChat();
      t.after(chat.close);
      const agent = new Agent({ name: "a", model: agentsModel(chat, protocol), tools: [weather] });
      chat.replies.push({ calls: [["weather", {}]] }, "It is dry.", "Fine.", "Bye.");
      for (const text of ["Is it dry?", "Thanks", "Thanks"]) await run(agent, text, { session });
      return chat.requests;
    }
    const ours = await requestsWith(new PurrsistSession(memory, "chat"));
    assert.deepEqual(ours, await requestsWith(new MemorySession()));
    assert.deepEqual(await found(memory, "Faro", { limit: 1 }), ["Sunny in Faro"]);
  });

  test(`over ${protocol}, an agent remembers and recalls, and goes on after its messages are erased`, async (t) => {
    const [memory, chat] = [await open(t), await scriptedChat()];
    t.after(chat.close);
    const agent = new Agent({ name: "a", model: agentsModel(chat, protocol), tools: memoryTools(memory) });
    const turn = async (conversation, text, ...replies) => {
      chat.replies.push(...replies);
      await run(agent, text, { session: new PurrsistSession(memory, conversation) });
      return JSON.stringify(chat.requests.at(-1));
    };
    await turn("a", "Note it.", { calls: [["remember", { text: "User is allergic to shellfish" }]] }, "Noted.");
    await memory.idle();
    const calls = [
      ["recall", { query: "allergy" }],
      ["search_memory", { from: "soon" }],
    ];
    const sent = await turn("b", "What must I avoid?", { calls }, "That.");
    assert.match(sent, /allergic to shellfish/);
    assert.match(sent, /invalid_argument: from/);

    for (const kind of ["function_call", "function_call_result"]) {
      const { items } = await memory.list({ filter: { conversation: "b" } });
      await memory.delete(items.findLast(({ extras }) => extras?.type === kind).id);
      await turn("b", "Go on.", "Yes.");
    }
    await memory.forget({ kind: "fact" });
    assert.doesNotMatch(await turn("b", "And now?", "No idea."), /shellfish/);
  });
}

test("a session gives its latest items, pops, and keeps the memory through a compaction", async (t) => {
  const memory = await open(t, { embedder: false });
  const [session, other] = ["a", "b"].map((name) => new PurrsistSession(memory, name));
  const done = { ...assistant("Done."), id: "FAKE_ID" };
  await other.addItems([user("Elsewhere")]);
  await session.addItems([user("I keep bees"), done, user("Again"), done]);
  assert.deepEqual(await session.getItems(0), []);
  const plain = (items) => JSON.parse(JSON.stringify(items));
  assert.deepEqual(await session.getItems(2), plain([user("Again"), assistant("Done.")]));
  assert.deepEqual(await session.popItem(), plain(assistant("Done.")));
  assert.equal((await session.getItems()).length, 3);

  const compacted = [{ type: "compaction", encrypted_content: "abc" }, user("Later")];
  await session.replaceHistoryWithCompaction(compacted);
  assert.deepEqual(await session.getItems(), plain(compacted));
  assert.deepEqual(await found(memory, "bees", { limit: 1 }), ["I keep bees"]);
  await session.clearSession();
  assert.equal(await session.popItem(), undefined);
  assert.deepEqual(await listed(memory), ["Elsewhere"]);
});
