// Messages as providers give them: what is kept, what is found, and what a window sends back.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { convertToModelMessages } from "ai";
import OpenAI from "openai";
import { MemoryStore } from "purrsist";
import { memoryTools } from "purrsist/tools";
import { chat, FORMS, log } from "../support/agent.js";
import { filesHolding, found, open, refused } from "../support/memory.js";
import { scriptedChat } from "../support/providers.js";
import { letters } from "../support/reference.js";
import { root, temporaryFolder } from "../support/setup.js";

const conversation = "talk";
const options = { embedder: false };
const quiet = { recall: { tokens: 0 } };
const BYTES = createHash("shake256", { outputLength: 300 }).update("picture").digest("base64");
const SAID = "The heron nests by the weir.";
const assistant = (rest) => ({ role: "assistant", ...rest });
const question = { role: "user", content: "Well?" };
const block = { type: "text", text: SAID };
const picture = { type: "image", data: BYTES, mimeType: "image/png" };
const search = { name: "find", arguments: '{"bird":"heron"}' };
const CALLED = 'find({"bird":"heron"})';

/** Each has a message, its role here, and its text if that is not `SAID`. */
const GIVEN = {
  "Ollama's thinking": [assistant({ content: SAID, thinking: "Let me see." }), "assistant"],
  "Ollama's pictures": [{ role: "user", content: SAID, images: [BYTES, new Uint8Array([1, 2])] }, "user"],
  "Ollama's calls": [
    assistant({ content: "", tool_calls: [{ function: { name: "find", arguments: { bird: "heron" } } }] }),
    "assistant",
    CALLED,
  ],
  "Gemini's extra content": [
    assistant({ content: SAID, extra_content: { google: { thought_signature: "c2ln" } } }),
    "assistant",
  ],
  "Gemini's parts": [
    {
      role: "model",
      parts: [{ text: "Hm", thought: true }, { text: SAID, thoughtSignature: "c2ln" }, { inlineData: { data: BYTES } }],
    },
    "assistant",
  ],
  "a whole message of Anthropic's": [
    assistant({
      id: "msg_1",
      type: "message",
      model: "m",
      content: [{ type: "thinking", thinking: "Let me see.", signature: "c2ln" }, block],
      stop_reason: "end_turn",
      usage: { input_tokens: 1, service_tier: "standard" },
    }),
    "assistant",
  ],
  "a search that Anthropic ran": [
    assistant({
      content: [
        { type: "server_tool_use", id: "srv_1", name: "find", input: { bird: "heron" } },
        {
          type: "web_search_tool_result",
          tool_use_id: "srv_1",
          content: [{ type: "web_search_result", title: SAID, encrypted_content: "c2ln" }],
        },
      ],
    }),
    "assistant",
    `${CALLED}\n${SAID}`,
  ],
  "a Responses message": [
    assistant({ type: "message", id: "msg_2", status: "completed", content: [{ type: "output_text", text: SAID }] }),
    "assistant",
  ],
  "a Responses call": [{ type: "function_call", id: "fc_1", call_id: "call_1", ...search }, "assistant", CALLED],
  "a Responses result": [{ type: "function_call_output", call_id: "call_1", output: SAID }, "tool"],
  "Responses reasoning": [
    { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: SAID }], encrypted_content: "c2ln" },
    "assistant",
  ],
  "a generated picture": [
    { type: "image_generation_call", id: "ig_1", revised_prompt: SAID, result: BYTES },
    "assistant",
  ],
  "a custom call": [
    assistant({ tool_calls: [{ id: "call_1", type: "custom", custom: { name: "note", input: SAID } }] }),
    "assistant",
    `note(${SAID})`,
  ],
  "a refusal": [assistant({ content: [{ type: "refusal", refusal: SAID }] }), "assistant"],
  "a spoken reply": [assistant({ audio: { id: "audio_1", data: BYTES, transcript: SAID } }), "assistant"],
  "MCP's prompt message": [{ role: "user", content: block }, "user"],
  "MCP's result": [
    { content: [picture, { type: "resource", resource: { mimeType: "text/plain", text: SAID } }], isError: false },
    "tool",
  ],
  "MCP's resource": [{ contents: [{ uri: "file:///birds.md", text: SAID }] }, "tool"],
  "MCP's link": [{ type: "resource_link", name: "heron.md", description: SAID }, "tool", `heron.md\n${SAID}`],
  "a UI message": [
    assistant({
      id: "ui_1",
      parts: [
        { type: "step-start" },
        { type: "tool-find", toolCallId: "call_1", state: "output-available", input: { bird: "heron" }, output: SAID },
        { type: "file", mediaType: "image/png", url: `data:image/png;base64,${BYTES}` },
      ],
    }),
    "assistant",
    `${CALLED}\n${SAID}`,
  ],
  "a whole completion": [
    { object: "chat.completion", choices: [{ message: assistant({ content: SAID }) }] },
    "assistant",
  ],
  "a part of an unknown kind": [
    assistant({ content: [{ type: "postcard", cardId: "p1", back: { lines: [SAID], town: "Ely" }, front: BYTES }] }),
    "assistant",
    `${SAID}\nEly`,
  ],
  "an unknown field": [{ role: "user", utterance: SAID, channel: "sms", trace_id: "a b" }, "user"],
};

const leaves = (value) =>
  value && typeof value === "object" && !ArrayBuffer.isView(value) ? Object.values(value).flatMap(leaves) : [value];

for (const [name, [message, role, text = SAID]] of Object.entries(GIVEN)) {
  test(`${name}: it is kept whole, also through an export, and only its text is found`, async (t) => {
    const [memory, copy] = [await open(t, options), await open(t, options)];
    const [id] = (await memory.add(message, { conversation })).ids;
    await copy.import(memory.export());
    for (const each of [memory, copy]) {
      const item = await each.get(id);
      assert.deepEqual([item.role, item.text, await found(each, "heron")], [role, text, [text]]);
      const kept = new Set(leaves(item).map(String));
      for (const leaf of leaves(message)) assert.ok(kept.has(String(leaf)), `${leaf} is lost`);
    }
    for (const format of ["openai", "anthropic", "ai-sdk", "responses", "gemini"]) {
      assert.deepEqual(await copy.window(conversation, { format }), await memory.window(conversation, { format }));
    }
  });
}

test("a slip in one of our own fields is refused by name, and nothing is stored", async (t) => {
  const memory = await open(t, options);
  const slips = ["contnet", "Content", "metdata", "meta_data", "speeker", "Role", "rol", "ID", "palce", "nmae"];
  for (const field of [...slips, "scope", "conversation", "infer"]) {
    await refused(memory.add([question, { ...question, [field]: "x" }]), "invalid_argument", RegExp(`1.*\`${field}\``));
  }
  await refused(memory.add({ role: "asistant", content: "Hi" }), "invalid_argument", /role.*asistant/);
  for (const empty of [{}, { role: "user" }, { count: 1 }])
    await refused(memory.add(empty), "invalid_argument", /content/);
  assert.equal((await memory.stats()).messages, 0);
  await memory.add([assistant({ content: null }), assistant({ content: "Hi", context: { citations: [] }, score: 1 })]);
});

test("a provider's id makes a call safe to repeat, and may be the same for every reply", async (t) => {
  const memory = await open(t, options);
  const reply = (text) => assistant({ type: "message", id: "same", content: [{ type: "text", text }] });
  const { ids } = await memory.add([reply("One"), reply("Two")]);
  assert.deepEqual((await memory.add([reply("Two"), reply("One")])).ids, ids.toReversed());
  await memory.add([reply("Three"), assistant({ id: "", parts: [block] })]);
  assert.deepEqual([ids[0], (await memory.stats()).messages], ["same", 4]);
});

/** Each has a format, the messages of a call, and those of its result. */
const LOOPS = {
  Ollama: [
    "openai",
    [assistant({ content: "", thinking: "Hm", tool_calls: [{ function: { name: "find", arguments: {} } }] })],
    (content) => [{ role: "tool", content, tool_name: "find" }],
  ],
  "Gemini as OpenAI": [
    "openai",
    [
      assistant({
        content: null,
        tool_calls: [{ id: "a", type: "function", function: search, extra_content: { a: 1 } }],
      }),
    ],
    (content) => [{ role: "tool", content, tool_call_id: "a" }],
  ],
  Gemini: [
    "gemini",
    [{ role: "model", parts: [{ functionCall: { name: "find", args: {} }, thoughtSignature: "c2ln" }] }],
    (output) => [{ role: "user", parts: [{ functionResponse: { name: "find", response: { output } } }] }],
  ],
  Responses: [
    "responses",
    [
      { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "c2ln" },
      { type: "function_call", id: "fc_1", call_id: "a", ...search },
      { type: "custom_tool_call", id: "ct_1", call_id: "b", name: "note", input: "x" },
    ],
    (output) => [
      { type: "custom_tool_call_output", call_id: "b", output: "ok" },
      { type: "function_call_output", call_id: "a", output },
    ],
  ],
};

for (const [name, [format, calls, results]] of Object.entries(LOOPS)) {
  test(`${name}: a window sends calls with their results, folds and edits them, and sends neither alone`, async (t) => {
    const memory = await open(t, options);
    const sent = async () => (await memory.window(conversation, { format, ...quiet })).messages;
    const loop = [...calls, ...results(log(1, 30))];
    const { ids } = await memory.add([question, ...loop], { conversation });
    assert.deepEqual((await sent()).slice(-loop.length), loop);

    await memory.add("Thanks", { conversation });
    assert.match(JSON.stringify((await sent()).at(-2)), RegExp(`Folded.*${ids.at(-1)}`));
    await memory.update(ids.at(-1), { text: "Withheld" });
    assert.deepEqual((await sent()).slice(-loop.length - 1, -1), [...calls, ...results("Withheld")]);

    await memory.delete(ids.at(-1));
    const [fields, last] = format === "gemini" ? ["role,parts", [{ text: "Thanks" }]] : ["role,content", "Thanks"];
    for (const message of await sent()) assert.equal(Object.keys(message).join(), fields);
    assert.doesNotMatch(JSON.stringify(await sent()), /functionCall/);
    assert.deepEqual(Object.values((await sent()).at(-1)), ["user", last]);
  });
}

test("an agent on OpenAI's Responses stores each item, and its windows are accepted", async (t) => {
  const [memory, server] = [await open(t, options), await scriptedChat()];
  t.after(server.close);
  const client = new OpenAI({ baseURL: server.baseURL, apiKey: "test" });
  const { tools, run } = memoryTools(memory).responses;
  let compactions = 0;
  for (const { content } of chat(15)) {
    await memory.add(content, { conversation });
    for (const reply of [
      {
        text: "Wait.",
        calls: [
          ["recall", { query: content }],
          ["read_blocks", {}],
        ],
      },
      "Done.",
    ]) {
      server.replies.push(reply);
      const { system, messages, compacted } = await memory.window(conversation, { format: "responses", tokens: 4000 });
      const response = await client.responses.create({ model: "m", instructions: system, input: messages, tools });
      await memory.add([...response.output, ...(await run(response))], { conversation });
      compactions += compacted;
    }
    assert.ok(server.requests.at(-1).input.some(({ type }) => type === "function_call_output"));
  }
  assert.ok(compactions > 0);
});

test("a window turns UI messages into what the AI SDK itself makes of them", async (t) => {
  const memory = await open(t, options);
  const call = (toolCallId, rest) => ({ type: "tool-find", toolCallId, input: { bird: "heron" }, ...rest });
  const photo = { type: "file", mediaType: "image/png", url: "data:image/png;base64,AAAA" };
  const steps = [
    [
      call("a", { state: "output-available", output: { nests: 2 } }),
      call("b", { state: "output-error", errorText: "No" }),
    ],
    [
      { ...block, state: "done" },
      { type: "source-url", sourceId: "s", url: "https://example.com" },
    ],
  ];
  const shown = [assistant({ id: "2", parts: steps.flatMap((parts) => [{ type: "step-start" }, ...parts]) })];
  await memory.add([{ id: "1", role: "user", parts: [block, photo] }, ...shown], { conversation });
  const { messages } = await memory.window(conversation, { format: "ai-sdk", ...quiet });
  assert.deepEqual(messages[0].content, [block, { type: "file", mediaType: "image/png", data: photo.url }]);
  assert.deepEqual(messages.slice(1), JSON.parse(JSON.stringify(await convertToModelMessages(shown))));
});

test("a window leaves out what only a reply has, and gives MCP's blocks the provider's form", async (t) => {
  const memory = await open(t, options);
  const last = async (format, ...messages) => {
    await memory.add([question, ...messages], { conversation });
    return (await memory.window(conversation, { format, ...quiet })).messages.at(-1);
  };
  assert.deepEqual(
    await last("anthropic", GIVEN["a whole message of Anthropic's"][0]),
    assistant({ content: [block] }),
  );
  assert.deepEqual((await last("openai", GIVEN["a spoken reply"][0])).audio, { id: "audio_1" });
  const calls = [{ id: "a", input: {}, output: GIVEN["MCP's result"][0].content }];
  const result = (format) => last(format, FORMS[format].ask(calls), ...FORMS[format].answer(calls));
  assert.deepEqual((await result("openai")).content, [{ type: "text", text: "[File: image/png]" }, block]);
  const source = { type: "base64", media_type: "image/png", data: BYTES };
  assert.deepEqual((await result("anthropic")).content[0].content, [{ type: "image", source }, block]);
});

test("an edit that would leave a message's old text is refused", async (t) => {
  const memory = await open(t, options);
  for (const id of (await memory.add([GIVEN["a spoken reply"][0], GIVEN["a Responses call"][0]])).ids) {
    await refused(memory.update(id, { text: "Other" }), "invalid_argument", /outside its `content`/);
  }
  const [id] = (await memory.add({ role: "model", parts: [{ text: SAID }] })).ids;
  assert.deepEqual((await memory.update(id, { text: "Other" })).content, [{ text: "Other" }]);
});

test("an edit drops the reasoning that went with the old text, wherever it stood", async (t) => {
  const old = "The PIN is 4711";
  const thinking = { type: "thinking", thinking: old, signature: "c2ln" };
  for (const [format, fields] of [
    ["openai", { content: old, reasoning_content: old }],
    ["openai", { content: "", thinking: old }],
    ["openai", { content: old, thinking_blocks: [thinking], provider_specific_fields: { reasoning: old } }],
    ["anthropic", { content: [thinking, { type: "text", text: old }] }],
    ["ai-sdk", { parts: [{ type: "reasoning", text: old }, block] }],
    ["gemini", { parts: [{ text: old, thought: true }, { text: old }] }],
  ]) {
    const memory = await open(t, options);
    const { ids } = await memory.add([question, assistant(fields)], { conversation });
    assert.match(JSON.stringify(await memory.update(ids[1], { metadata: { seen: true } })), /4711/);
    const edited = await memory.update(ids[1], { text: "Noted" });
    assert.equal(edited.text, "Noted");
    assert.doesNotMatch(JSON.stringify([edited, await memory.window(conversation, { format })]), /4711/);
  }
});

test("a message that has its text in both content and parts says it once, and can be edited", async (t) => {
  const call = { state: "result", toolCallId: "a", toolName: "find", args: {}, result: "Two nests" };
  const steps = [block, { type: "tool-invocation", toolInvocation: call }, { type: "text", text: "That is all." }];
  for (const fields of [
    { content: SAID, parts: [block] },
    { content: `${SAID}That is all.`, parts: steps, toolInvocations: [call] },
  ]) {
    const memory = await open(t, options);
    const { ids } = await memory.add([question, assistant(fields)], { conversation });
    const { text } = await memory.get(ids[1]);
    assert.deepEqual(
      [text.match(/heron/g).length, text.match(/Two nests/g)?.length],
      [1, fields.toolInvocations?.length],
    );
    const edited = await memory.update(ids[1], { text: "Other" });
    assert.doesNotMatch(JSON.stringify([edited, await memory.window(conversation)]), /heron/);
  }
});

test("a field that is null counts as absent, as Python's SDKs mean it", async (t) => {
  const unset = (names) => Object.fromEntries(names.split(" ").map((name) => [name, null]));
  const ofPart = unset(
    "inline_data file_data functionCall function_call function_response text reasoningContent url data state input type",
  );
  const ofMessage = unset("parts role tool_call_id isError audio refusal stop_reason status scope contents");
  const padded = (message) => {
    const full = { ...ofMessage, ...message };
    for (const field of ["content", "parts"].filter((name) => Array.isArray(message[name])))
      full[field] = message[field].map((part) => ({ ...ofPart, ...part }));
    return full;
  };
  const python = [
    { role: "model", parts: [{ function_call: { name: "find", args: { bird: null } } }] },
    { role: "user", parts: [{ function_response: { name: "find", response: { said: SAID } } }] },
  ];
  const loops = Object.values(LOOPS).map(([, calls, results]) => [...calls, ...results(SAID)]);
  for (const messages of [python, ...loops, ...Object.values(GIVEN).map(([message]) => [message])]) {
    const seen = [];
    for (const given of [messages, messages.map(padded)]) {
      const memory = await open(t, options);
      await memory.add([question, ...given], { conversation });
      const windows = [];
      for (const format of ["openai", "anthropic", "ai-sdk", "responses", "gemini"])
        windows.push((await memory.window(conversation, { format, ...quiet })).messages);
      seen.push([(await memory.list()).items.map(({ role, text }) => [role, text]), windows]);
    }
    assert.deepEqual(seen[1], seen[0]);
  }
});

const ESCAPED = String.raw`{"inn": "\u6a31\u82b1"}`;

test("escaped text in a tool's result or a call's arguments is found by what it means", async (t) => {
  const outputs = [
    [ESCAPED, "樱花"],
    [JSON.stringify({ body: JSON.stringify({ rows: ESCAPED }) }), "樱花"],
    [String.raw`Got 200: [{"town": "Z\u00fcrich \ud83c\udf38", "note": "cut sh`, "Zürich"],
    [String.raw`{'menu': 'soup\nquince', 'chef': 'Ren\xe9e'}`, "quince"],
    [JSON.stringify({ menu: "soup\nquince\ttart" }), "quince"],
    [String.raw`Saved to "C:\temp\notes"`, "notes"],
  ];
  for (const [output, query] of outputs) {
    const memory = await open(t, options);
    const calls = [{ id: "a", input: { output }, output }];
    const answers = Object.values(FORMS).flatMap(({ answer }) => answer(calls));
    const asks = Object.values(FORMS).map(({ ask }) => ask(calls));
    const all = [...answers, ...asks, ...LOOPS.Responses[2](output).slice(1), ...LOOPS.Gemini[2](output)];
    for (const [n, message] of all.entries()) {
      const [id] = (await memory.add(message, { conversation: String(n) })).ids;
      const { results } = await memory.search(query, { filter: { id } });
      assert.ok(results[0]?.text.includes(query), `${query} in ${JSON.stringify(message)}`);
    }
    assert.equal((await memory.list({ limit: 1 })).items[0].content, output);
  }
});

test("what a person writes is never unescaped", async (t) => {
  const memory = await open(t, options);
  assert.equal((await memory.get((await memory.add(ESCAPED)).ids[0])).text, ESCAPED);
});

test("a store of version 0.1.0 is found by the same rules, and only what now reads otherwise is embedded again", async (t) => {
  // Its keys and values, with snapshots: a tool's result `ESCAPED` under the id "inn", another, and 1,030 notes.
  const rows = JSON.parse(gunzipSync(readFileSync(join(root, "tests/formats/1/escaped-result.json.gz"))));
  const writes = rows.map((row) => row.map((text) => new Uint8Array(Buffer.from(text, "base64"))));
  const storage = new MemoryStore();
  storage.commit({
    guard: { key: writes[0][0] },
    writes: writes.map(([key, value]) => ({ type: "put", key, value })),
  });
  const embedded = [];
  const embed = (texts, ...rest) => (embedded.push(...texts), letters.embed(texts, ...rest));
  for (let opened = 0; opened < 2; opened++) {
    const memory = await open(t, { storage, embedder: { ...letters, embed } });
    await memory.idle();
    assert.equal((await memory.search("樱花")).results[0].id, "inn");
    assert.deepEqual([(await memory.stats()).messages, (await memory.doctor()).problems], [1032, []]);
  }
  assert.deepEqual(
    embedded.filter((text) => /[{ ]/.test(text)),
    ['{"inn": "樱花"}'],
  );
});

for (const [format, { ask, answer }] of Object.entries(FORMS)) {
  test(`a stored ${format} result of the memory's own tools is never found, and goes with what it quotes`, async (t) => {
    const path = temporaryFolder();
    const memory = await open(t, { ...options, storage: { path } });
    const { ids } = await memory.add(["The padlock opens with brindlewick.", "The padlock is on the shed."]);
    const tools = memoryTools(memory).aiSdk;
    const calls = [
      {
        id: "a",
        input: { query: "padlock" },
        output: JSON.stringify(await tools.recall.execute({ query: "padlock" })),
      },
    ];
    const asked = JSON.parse(JSON.stringify(ask(calls)).replace("look_up", "recall"));
    await memory.add([question, asked, ...answer(calls)], { conversation });
    const sent = async () => JSON.stringify(await memory.window(conversation, { format, ...quiet }));
    assert.match(await sent(), /brindlewick/);
    assert.deepEqual((await memory.search("padlock")).results.map(({ id }) => id).toSorted(), ids.toSorted());

    assert.deepEqual(await memory.delete(ids[0]), { messages: 1, facts: 0 });
    assert.match(await sent(), /"a".*Read from memory/);
    assert.deepEqual(filesHolding(path, "brindlewick"), []);
    const copy = await open(t, options);
    await copy.import(await readText(memory.export()));
    assert.equal((await copy.stats()).messages, 4);
  });
}
