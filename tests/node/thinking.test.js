// Windows and the middleware with a model that binds its thinking to the prompt before it, and caches prompts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createAnthropic } from "@ai-sdk/anthropic";
import Anthropic from "@anthropic-ai/sdk";
import {
  convertToModelMessages,
  generateText,
  jsonSchema,
  readUIMessageStream,
  stepCountIs,
  streamText,
  wrapLanguageModel,
} from "ai";
import { openMemory } from "purrsist";
import { memoryMiddleware } from "purrsist/ai-sdk";
import { memoryTools } from "purrsist/tools";
import { chat, log } from "../support/agent.js";
import { scriptedClaude } from "../support/claude.js";
import { temporaryFolder } from "../support/setup.js";

const conversation = "talk";
const SECRET = { id: "secret", content: "The kayak's padlock opens with brindlewick." };
const cacheControl = { type: "ephemeral" };
const readLog = ({ day, lines = 8 }) => log(day, lines);
const logTool = { log: { inputSchema: jsonSchema({ type: "object" }), execute: readLog } };

/** `request` does some work with a memory object of its own, as a server would. */
async function start(t) {
  const claude = await scriptedClaude();
  t.after(claude.close);
  const storage = { path: temporaryFolder() };
  async function request(work) {
    const memory = await openMemory({ storage, embedder: false });
    return work(memory).finally(() => memory.close());
  }
  await request((memory) => memory.add([{ content: "My kayak is orange." }, SECRET], { conversation: "earlier" }));
  const plain = createAnthropic({ baseURL: `${claude.url}/v1`, apiKey: "test" })("m");
  return { claude, request, plain, client: new Anthropic({ baseURL: claude.url, apiKey: "test" }) };
}

const sentText = ({ body }) => JSON.stringify(body);

/** Replies that call two tools, one of which changes a block, then another, and then answer. */
const toolLoop = (day) => [
  {
    calls: [
      ["log", { day }],
      ["edit_block", { block: "agent", action: "append", text: `Checked day ${day}` }],
    ],
  },
  { calls: [["log", { day }]], redacted: true },
  { text: `Day ${day} was quiet.` },
];

/** Each step of a turn after the first has all of the turn's thinking, and all of the step before from the cache. */
function assertGrows(steps) {
  for (const [n, step] of steps.entries()) {
    assert.equal(step.thinking, n);
    if (n > 0) assert.equal(step.cached, steps[n - 1].blocks);
  }
}

/** A turn has from the cache all that the turn before began with, but for its note. */
const assertFollows = (before, first) => assert.equal(first.cached, before.blocks - 1);

const sendWindow = {
  async anthropic({ client }, memory, { system, messages }) {
    const { tools, run } = memoryTools(memory).anthropic;
    const call = { model: "m", max_tokens: 99, system, messages, tools, cache_control: cacheControl };
    const reply = await client.messages.create(call);
    return [reply, ...(await run(reply, (_name, input) => readLog(input)))];
  },
  async "ai-sdk"({ plain }, memory, { system, messages }) {
    const tools = { ...memoryTools(memory).aiSdk, ...logTool };
    const providerOptions = { anthropic: { cacheControl } };
    return (await generateText({ model: plain, instructions: system, messages, tools, providerOptions }))
      .responseMessages;
  },
};

for (const [format, send] of Object.entries(sendWindow)) {
  /** Returns the turn's requests, each with whether its window was `compacted`. */
  async function turn(world, said, replies, { tokens = 5000, between } = {}) {
    await world.request((memory) => memory.add(said, { conversation }));
    const steps = [];
    for (const reply of replies) {
      world.claude.replies.push(reply);
      await world.request(async (memory) => {
        const window = await memory.window(conversation, { format, tokens });
        assert.ok(window.tokens <= tokens);
        await memory.add(await send(world, memory, window), { conversation });
        steps.push({ ...world.claude.requests.at(-1), compacted: window.compacted });
        await between?.(memory, steps.length);
      });
    }
    return steps;
  }

  test(`${format} windows are accepted and cached over turns, tool loops and compactions`, async (t) => {
    const world = await start(t);
    let [before, compactions] = [undefined, 0];
    for (let day = 1; day <= 20; day++) {
      const steps = await turn(world, `Was my kayak safe on day ${day}?`, day % 2 ? toolLoop(day) : [{ text: "Yes." }]);
      assert.match(sentText(steps.at(-1)), /From your memory/);
      if (before && !steps[0].compacted) assertFollows(before, steps[0]);
      const isUnbroken = !steps.slice(1).some(({ compacted }) => compacted);
      if (isUnbroken) assertGrows(steps);
      before = isUnbroken ? steps[0] : undefined;
      compactions += steps.some(({ compacted }) => compacted);
    }
    assert.ok(compactions > 0 && compactions < 5, `${compactions} compactions`);
  });

  test(`a long ${format} tool loop goes on through folding and compaction, and mostly keeps its thinking`, async (t) => {
    const replies = Array.from({ length: 30 }, (_, day) => ({ calls: [["log", { day, lines: 20 }]] }));
    const steps = await turn(await start(t), "Check my kayak on each day.", replies, { tokens: 8000 });
    assert.ok(steps.some(({ compacted }) => compacted));
    assert.match(steps.map(sentText).join(), /Folded/);
    const grown = steps.filter((step, n) => step.thinking > 0 && step.cached === steps[n - 1].blocks);
    assert.ok(grown.length > steps.length / 2, `${grown.length} steps`);
  });

  test(`what is erased in the middle of a turn is in no later ${format} window, nor is thinking about it`, async (t) => {
    const replies = [{ calls: [["recall", { query: "padlock" }]], thought: "It is brindlewick." }, ...toolLoop(1)];
    const between = (memory, step) => step === 2 && memory.delete("secret");
    const steps = await turn(await start(t), "What opens the kayak's padlock?", replies, { between });
    assert.deepEqual(
      steps.map((step) => [sentText(step).includes("brindlewick"), step.thinking]),
      [
        [true, 0],
        [true, 1],
        [false, 0],
        [false, 1],
      ],
    );
  });

  test(`a reply to one of two different ${format} windows is sent without its thinking`, async (t) => {
    const world = await start(t);
    world.claude.replies.push(...toolLoop(1));
    await world.request(async (memory) => {
      await memory.add("Is my kayak safe?", { conversation });
      const sent = await memory.window(conversation, { format, recall: { tokens: 0 } });
      await memory.window(conversation, { format });
      await memory.add(await send(world, memory, sent), { conversation });
      await send(world, memory, await memory.window(conversation, { format }));
    });
    assert.equal(world.claude.requests[1].thinking, 0);
  });
}

test("a window's mark for the cache can last an hour, or be left out", async (t) => {
  await (
    await start(t)
  ).request(async (memory) => {
    await memory.add("Is my kayak safe?", { conversation });
    const first = async (cache) => (await memory.window(conversation, { format: "anthropic", cache })).messages[0];
    assert.deepEqual((await first("1h")).content[0].cache_control, { type: "ephemeral", ttl: "1h" });
    assert.equal((await first("none")).content, "Is my kayak safe?");
  });
});

/** Each takes the app's history, adds the user's words and the reply, and returns it. */
const ways = {
  async generateText(call, history, content) {
    const messages = [...history, { role: "user", content }];
    return [...messages, ...(await generateText({ ...call, messages })).responseMessages];
  },
  async "streamText and UI messages"(call, history, text) {
    const shown = [...history, { id: String(history.length), role: "user", parts: [{ type: "text", text }] }];
    const stream = streamText({ ...call, messages: await convertToModelMessages(shown) }).toUIMessageStream();
    let reply;
    for await (reply of readUIMessageStream({ stream, terminateOnError: true }));
    return JSON.parse(JSON.stringify([...shown, reply]));
  },
};

for (const [way, say] of Object.entries(ways)) {
  function talk({ claude, request, plain }, more = () => ({})) {
    let history = [];
    return (said, replies) =>
      request(async (memory) => {
        claude.replies.push(...replies);
        const middleware = memoryMiddleware(memory, { conversation, onError: assert.ifError });
        const call = {
          model: wrapLanguageModel({ model: plain, middleware }),
          tools: { ...memoryTools(memory).aiSdk, ...logTool },
          stopWhen: stepCountIs(30),
          providerOptions: { anthropic: { cacheControl: { ...cacheControl, ttl: "1h" } } },
          ...more(memory),
        };
        history = await say(call, history, said);
        return claude.requests.slice(-replies.length);
      });
  }

  test(`${way}: the middleware's prompts are accepted and cached over turns and tool loops`, async (t) => {
    const turn = talk(await start(t));
    const long = [...Array.from({ length: 12 }, (_, day) => ({ calls: [["log", { day }]] })), { text: "All well." }];
    let before;
    for (const [day, replies] of [[{ text: "Yes." }], toolLoop(1), long, toolLoop(3), [{ text: "Yes." }]].entries()) {
      const steps = await turn(`Was my kayak safe on day ${day}?`, replies);
      assert.match(sentText(steps.at(-1)), /From your memory/);
      assertGrows(steps);
      if (before) assertFollows(before, steps[0]);
      [before] = steps;
    }
  });

  test(`${way}: the middleware sends nothing that was erased in the middle of a turn`, async (t) => {
    const erase = (memory) => ({ tools: { log: { ...logTool.log, execute: () => memory.delete("secret") } } });
    const turn = talk(await start(t), erase);
    const asks = { calls: [["log", {}]] };
    const steps = await turn("What opens the kayak's padlock?", [
      { ...asks, thought: "Brindlewick" },
      asks,
      asks,
      { text: "No" },
    ]);
    steps.push(...(await turn("And the padlock now?", [{ text: "No idea." }])));
    assert.deepEqual(
      steps.map((step) => /brindlewick/i.test(sentText(step))),
      [true, false, false, false, false],
    );
    assert.equal(steps[3].thinking, 2);
  });

  test(`${way}: with nothing to recall, the middleware keeps the thinking of earlier turns`, async (t) => {
    const world = await start(t);
    await world.request((memory) => memory.clear());
    const turn = talk(world);
    const steps = [];
    for (const { content } of chat(2)) steps.push(...(await turn(content, [{ text: "I see." }])));
    assertGrows(steps);
  });
}

test("the server refuses thinking whose prompt has changed", async (t) => {
  const { claude, client } = await start(t);
  claude.replies.push({ text: "Hello." });
  const ask = (...messages) => client.messages.create({ model: "m", max_tokens: 9, messages });
  const [hi, note] = ["Hi", "A note"].map((content) => ({ role: "user", content }));
  const { role, content } = await ask(hi, note);
  await assert.rejects(ask(hi, { role, content }, hi), /bound to a different conversation/);
});
