// `purrsist/langchain` with the real packages.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AIMessage, ChatMessage, HumanMessage, SystemMessage, ToolMessage } from "@langchain/core/messages";
import { END, InMemoryStore, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { createAgent } from "langchain";
import { memoryTools, PurrsistChatMessageHistory, PurrsistRetriever, PurrsistStore } from "purrsist/langchain";
import { dice } from "../support/dice.js";
import { langChainModel } from "../support/frameworks.js";
import { found, listed, open, refused } from "../support/memory.js";
import { rules, scriptedChat } from "../support/providers.js";

const talk = () => [
  new SystemMessage("Be brief."),
  new HumanMessage({ content: "I keep bees.", name: "Ana", id: "first" }),
  new HumanMessage({ content: [{ type: "text", text: "Is it dry in Faro?" }] }),
  new AIMessage({
    content: "",
    id: "reply",
    tool_calls: [{ id: "c1", name: "weather", args: { city: "Faro" }, type: "tool_call" }],
    additional_kwargs: { reasoning_content: "I should look it up" },
    usage_metadata: { input_tokens: 1, output_tokens: 2, total_tokens: 3 },
  }),
  new ToolMessage({ content: "A sunny day", tool_call_id: "c1", name: "weather", artifact: { raw: "private rows" } }),
  new AIMessage({ content: "It is.", id: "reply" }),
];

test("an agent remembers with the tools, hears of its mistakes, and goes on from its stored history", async (t) => {
  const [memory, chat] = [await open(t), await scriptedChat()];
  t.after(chat.close);
  const history = new PurrsistChatMessageHistory(memory, "chat", { scope: "desk" });
  const agent = createAgent({ model: langChainModel(chat), tools: memoryTools(memory, { scope: "desk" }) });
  async function turn(text, ...replies) {
    chat.replies.push(...replies);
    const earlier = await history.getMessages();
    const { messages } = await agent.invoke({ messages: [...earlier, new HumanMessage(text)] });
    await history.addMessages(messages.slice(earlier.length));
    return chat.requests.at(-1).messages;
  }
  await turn("Note my allergy.", { calls: [["remember", { text: "User is allergic to shellfish" }]] }, "Noted.");
  assert.deepEqual(await listed(memory, { scope: "desk", kinds: ["fact"] }), ["User is allergic to shellfish"]);
  await memory.idle();

  const calls = [
    ["recall", { query: "allergy" }],
    ["retire", { id: "none" }],
  ];
  const sent = await turn("What must I avoid?", { calls }, "Shellfish.");
  assert.equal(sent[0].content, "Note my allergy.");
  assert.match(sent.at(-2).content, /allergic to shellfish/);
  assert.match(sent.at(-1).content, /^not_found/);
  assert.equal((await history.getMessages()).length, 9);

  // A provider refuses a call with no result, and a result with no call.
  for (const isErased of [({ role }) => role === "tool", ({ extras }) => extras?.tool_calls]) {
    await memory.delete((await memory.list({ scope: "desk" })).items.findLast(isErased).id);
    assert.equal((await turn("Go on.", "Yes."))[0].content, "Note my allergy.");
  }
});

test("a history gives each message back as it was, and clears only itself", async (t) => {
  const memory = await open(t, { embedder: false });
  const [history, scoped] = [undefined, { scope: "play" }].map((it) => new PurrsistChatMessageHistory(memory, "a", it));
  await history.addMessages(talk());
  await scoped.addUserMessage("Another life");
  const plain = (messages) => messages.map((message) => JSON.parse(JSON.stringify(message.toDict())));
  assert.deepEqual(plain(await history.getMessages()), plain(talk()));
  await history.clear();
  assert.deepEqual(await listed(memory, { allScopes: true }), ["Another life"]);
});

for (const [form, write] of Object.entries({ objects: (it) => it, dicts: (it) => it.toDict() })) {
  test(`add reads LangChain's ${form}, and a window sends them with their calls`, async (t) => {
    const memory = await open(t, { embedder: false });
    await memory.add([...talk(), new ChatMessage("Always shout.", "critic")].map(write), { conversation: "a" });
    assert.deepEqual(
      (await memory.list()).items.map(({ role, text }) => `${role}: ${text}`),
      [
        "system: Be brief.",
        "user: I keep bees.",
        "user: Is it dry in Faro?",
        'assistant: weather({"city":"Faro"})',
        "tool: A sunny day",
        "assistant: It is.",
        "assistant: Always shout.",
      ],
    );
    assert.deepEqual(await found(memory, "private rows"), []);
    const { messages } = await memory.window("a");
    rules["/v1/chat/completions"]({ messages });
    assert.equal(messages.find(({ role }) => role === "tool").tool_call_id, "c1");
  });
}

test("the retriever finds by meaning, and obeys its options", async (t) => {
  const memory = await open(t);
  await memory.add("Our puppy chewed two sofa cushions.", { conversation: "home", scope: "mine" });
  await memory.add("The invoice is due on Friday.");
  await memory.idle();
  const question = "Which furniture did the dog destroy?";
  const [document, ...others] = await new PurrsistRetriever(memory, { scope: "mine", limit: 1 }).invoke(question);
  assert.deepEqual([document.pageContent, others], ["Our puppy chewed two sofa cushions.", []]);
  assert.equal(document.metadata.conversation, "home");
  assert.doesNotMatch(JSON.stringify(await new PurrsistRetriever(memory).invoke(question)), /puppy/);
});

test("the store answers random operations as LangGraph's own does", async (t) => {
  const stores = [new PurrsistStore(await open(t, { embedder: false })), new InMemoryStore()];
  const { pick, below } = dice(7);
  const namespaces = [["a"], ["a", "b"], ["a", "b", "c"], ["ab"], ["z", "b"]];
  const brief = ({ namespace, key, value }) => JSON.stringify([namespace, key, value]);
  for (let step = 0; step < 300; step++) {
    const [namespace, key, n] = [pick(namespaces), pick(["k", "l", "m"]), below(5)];
    const filter = pick([undefined, { n }, { n: { $gte: n } }, { n: { $ne: n }, tag: "x" }, { n: { $in: [1, n] } }]);
    const [value, prefix] = [{ n, tag: pick(["x", "y"]), deep: { list: [n, null] } }, namespace.slice(0, 1 + below(3))];
    const act = pick([
      (store) => store.put(namespace, key, value),
      (store) => store.put(namespace, key, value, false),
      (store) => store.delete(namespace, key),
      (store) => store.get(namespace, key).then((item) => item && brief(item)),
      (store) => store.search(prefix, { filter, limit: 99 }).then((items) => items.map(brief).toSorted()),
    ]);
    const [ours, theirs] = await Promise.all(stores.map(act));
    assert.deepEqual(ours ?? null, theirs ?? null, `step ${step}`);
  }
  // LangGraph's own goes on listing a namespace that has been emptied.
  for (const store of stores) await Promise.all(namespaces.map((namespace) => store.put(namespace, "k", {})));
  for (const options of [{}, { prefix: ["a", "*"] }, { suffix: ["b"] }, { maxDepth: 1 }, { limit: 2, offset: 1 }]) {
    assert.deepEqual(await stores[0].listNamespaces(options), await stores[1].listNamespaces(options));
  }
});

test("a graph's nodes share the store, whose items are found by meaning and stay out of other turns", async (t) => {
  const memory = await open(t);
  const store = new PurrsistStore(memory);
  async function node(_, config) {
    await Promise.all(
      [1, 2].map((n) => config.store.put(["notes"], "pet", { note: `The puppy chewed ${n} cushions` })),
    );
    return {};
  }
  const graph = new StateGraph(MessagesAnnotation).addNode("node", node).addEdge(START, "node").addEdge("node", END);
  await graph.compile({ store }).invoke({ messages: [] });
  await store.put(["notes"], "bill", { note: "The invoice is due", private: "dog" }, ["note"]);
  await store.put(["notes"], "hidden", { note: "A dog destroyed the furniture" }, false);
  await memory.idle();
  const items = await store.search(["notes"], { query: "What did the dog destroy?" });
  assert.deepEqual(items[0].value, { note: "The puppy chewed 2 cushions" });
  assert.ok(items[0].score > 0 && !items.some(({ key }) => key === "hidden"));
  assert.equal((await memory.stats()).facts, 3);
  assert.doesNotMatch((await memory.context("ok great")).text, /invoice|puppy/);
  await refused(store.search([], { filter: { note: { $like: "x" } } }), "invalid_argument", /\$like/);
});
