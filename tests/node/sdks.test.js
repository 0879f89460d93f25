// The real SDKs send our tools and windows to a server that holds them to the providers' rules.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import Anthropic from "@anthropic-ai/sdk";
import { betaMemoryTool } from "@anthropic-ai/sdk/helpers/beta/memory";
import { generateText, jsonSchema } from "ai";
import OpenAI from "openai";
import { memoryFiles, memoryTools } from "purrsist/tools";
import { listed, open } from "../support/memory.js";
import { scriptedChat } from "../support/providers.js";

async function start(t) {
  const chat = await scriptedChat();
  t.after(chat.close);
  return {
    chat,
    memory: await open(t, { embedder: false }),
    openai: new OpenAI({ baseURL: chat.baseURL, apiKey: "test" }),
    anthropic: new Anthropic({ baseURL: chat.url, apiKey: "test" }),
  };
}

const log = ({ day }) => `${"The pump ran and the tank stayed level. ".repeat(60)}The gauge ended at ${day}0417.`;
const own = (_name, input) => log(input);

/** For each format: sends a window, and gives the messages to store. */
const steps = {
  async openai({ openai, memory }, { messages }) {
    const { tools, run } = memoryTools(memory).openai;
    const [{ message }] = (await openai.chat.completions.create({ model: "m", messages, tools })).choices;
    return [message, ...(await run(message, own))];
  },
  async anthropic({ anthropic, memory }, { system, messages }) {
    const { tools, run } = memoryTools(memory, { files: true }).anthropic;
    const reply = await anthropic.messages.create({ model: "m", max_tokens: 100, system, messages, tools });
    return [{ role: reply.role, content: reply.content }, ...(await run(reply, own))];
  },
  async "ai-sdk"({ chat, memory }, { system, messages }) {
    const model = createOpenAICompatible({ name: "scripted", baseURL: chat.baseURL })("m");
    const tools = { ...memoryTools(memory).aiSdk, log: { inputSchema: jsonSchema({ type: "object" }), execute: log } };
    return (await generateText({ model, instructions: system, messages, tools })).responseMessages;
  },
};

for (const [format, step] of Object.entries(steps)) {
  test(`an agent in the ${format} format is accepted through folding and compaction, and expands a stub`, async (t) => {
    const world = await start(t);
    const { chat, memory } = world;
    const place = { conversation: "plant" };
    let compactions = 0;
    async function turn(said, ...replies) {
      await memory.add(said, place);
      for (const reply of replies) {
        chat.replies.push(reply);
        const window = await memory.window("plant", { format, tokens: 3000 });
        compactions += window.compacted;
        await memory.add(await step(world, window), place);
      }
      return JSON.stringify(chat.requests.at(-1));
    }

    await memory.add({ role: "system", content: "You watch a water plant." }, place);
    for (let day = 1; day <= 14; day++) {
      const calls = [
        ["log", { day }],
        ["remember", { text: `Day ${day} was checked` }],
      ];
      await turn(`Read the log of day ${day}.`, { calls }, `Day ${day} was quiet.`);
    }
    assert.ok(compactions > 0);
    assert.equal((await listed(memory, { kinds: ["fact"] })).length, 14);

    await turn("Read the log of day 15.", { calls: [["log", { day: 15 }]] }, "Quiet again.");
    const expand = (body) => {
      const [, id] = [...JSON.stringify(body.messages).matchAll(/read_message with the id \W*([\w-]+)/g)].at(-1);
      assert.doesNotMatch(JSON.stringify(body.messages), /0417/);
      return { calls: [["read_message", { id, before: 0, after: 0 }]] };
    };
    await turn("Thanks.", "You are welcome.");
    const sent = await turn("Anything else?", expand, "Nothing.");
    assert.match(sent, /ended at 150417/);
    assert.match(sent, /You watch a water plant/);

    // As a crash between a call and its result leaves it.
    chat.replies.push({ calls: [["log", { day: 16 }]] });
    await memory.add("And day 16?", place);
    await memory.add((await step(world, await memory.window("plant", { format, tokens: 3000 })))[0], place);
    await turn("Are you there?", "Yes.");
  });
}

test("the server refuses a call without its result, and a result without its call", async (t) => {
  const { openai, anthropic } = await start(t);
  const asked = { role: "user", content: "Hello" };
  const call = {
    role: "assistant",
    tool_calls: [{ id: "a", type: "function", function: { name: "f", arguments: "{}" } }],
  };
  await assert.rejects(openai.chat.completions.create({ model: "m", messages: [asked, call, asked] }), /has no result/);
  const messages = [{ role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: "x" }] }];
  await assert.rejects(anthropic.messages.create({ model: "m", max_tokens: 9, messages }), /Calls and results differ/);
});

test("OpenAI's Responses takes the tools and their results", async (t) => {
  const { chat, memory, openai } = await start(t);
  const { tools, run } = memoryTools(memory).responses;
  chat.replies.push(
    {
      calls: [
        ["remember", { text: "The user keeps bees" }],
        ["recall", { query: "bees" }],
      ],
    },
    "Noted.",
  );
  const input = [{ role: "user", content: "I keep bees." }];
  const first = await openai.responses.create({ model: "m", input, tools });
  input.push(...first.output, ...(await run(first)));
  assert.deepEqual(await run(await openai.responses.create({ model: "m", input, tools })), []);
  assert.match(chat.requests[1].input.at(-1).output, /keeps bees/);
});

test("Anthropic's tool runner and our own run the memory tool, and an error goes back to the model", async (t) => {
  const { chat, memory, anthropic } = await start(t);
  const command = (command, path, rest) => ["memory", { command, path, ...rest }];
  const calls = [
    command("create", "/memories/a.md", { file_text: "Bees" }),
    command("view", "/memories/a.md"),
    command("view", "/memories/../a"),
  ];
  const request = { model: "m", max_tokens: 100, messages: [{ role: "user", content: "I keep bees." }] };
  chat.replies.push({ calls }, "Noted.", { calls: [...calls, command("constructor", "/memories")] });
  await anthropic.beta.messages.toolRunner({ ...request, tools: [betaMemoryTool(memoryFiles(memory))] });
  const { tools, run } = memoryTools(memory, { files: true, only: [] }).anthropic;
  const [ours] = await run(await anthropic.messages.create({ ...request, tools }));
  assert.match(ours.content.pop().content, /command must be one of/);
  for (const { content } of [chat.requests[1].messages.at(-1), ours]) {
    assert.deepEqual(
      content.map((result) => result.is_error ?? false),
      [false, false, true],
    );
    assert.match(content[1].content, /1\tBees/);
  }
});
