// The real SDKs take our tools and messages with no cast, and we take theirs. `tsc` checks this file; nothing runs it.
import type Anthropic from "@anthropic-ai/sdk";
import { betaMemoryTool } from "@anthropic-ai/sdk/helpers/beta/memory";
import { generateText, streamText, wrapLanguageModel } from "ai";
import type OpenAI from "openai";
import type { Memory } from "purrsist";
import { memoryMiddleware } from "purrsist/ai-sdk";
import { memoryFiles, memoryTools } from "purrsist/tools";

export async function chatCompletions(memory: Memory, client: OpenAI) {
  const { tools, run } = memoryTools(memory).openai;
  const { messages } = await memory.window("chat");
  const { message } = (await client.chat.completions.create({ model: "m", messages, tools })).choices[0]!;
  const results = await run(message);
  await memory.add([message, ...results]);
  await client.chat.completions.create({ model: "m", messages: [...messages, message, ...results] });
}

export async function responses(memory: Memory, client: OpenAI) {
  const { tools, run } = memoryTools(memory).responses;
  const response = await client.responses.create({ model: "m", input: "Hello", tools });
  await client.responses.create({ model: "m", previous_response_id: response.id, input: await run(response), tools });
}

export async function anthropic(memory: Memory, client: Anthropic) {
  const { tools, run } = memoryTools(memory, { files: true }).anthropic;
  const { system, messages } = await memory.window("chat", { format: "anthropic", tokens: 4000 });
  const request = { model: "m", max_tokens: 100, system, messages };
  const reply = await client.messages.create({ ...request, tools });
  const results = await run(reply);
  await memory.add([{ role: reply.role, content: reply.content }, ...results]);
  await client.beta.messages.create({ ...request, messages: [...messages, ...results], tools });
  client.beta.messages.toolRunner({ ...request, tools: [betaMemoryTool(memoryFiles(memory))] });
}

export async function aiSdk(memory: Memory, plain: Parameters<typeof wrapLanguageModel>[0]["model"]) {
  const tools = memoryTools(memory).aiSdk;
  const { system, messages } = await memory.window("chat", { format: "ai-sdk" });
  await memory.add((await generateText({ model: plain, instructions: system, messages, tools })).responseMessages);
  streamText({ model: wrapLanguageModel({ model: plain, middleware: memoryMiddleware(memory) }), prompt: "Hi", tools });
}

export async function mistakes(memory: Memory, openai: OpenAI) {
  const { messages } = await memory.window("chat", { format: "anthropic" });
  // @ts-expect-error One provider's messages are not another's.
  await openai.chat.completions.create({ model: "m", messages });
  // @ts-expect-error A misspelt option.
  await memory.window("chat", { token: 1000 });
  // @ts-expect-error No tool erases.
  memoryTools(memory, { only: ["forget"] });
}
