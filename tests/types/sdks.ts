// The real SDKs take our tools and messages with no cast, and we take theirs. `tsc` checks this file; nothing runs it.
import type Anthropic from "@anthropic-ai/sdk";
import { betaMemoryTool } from "@anthropic-ai/sdk/helpers/beta/memory";
import { generateText, type ModelMessage, streamText, type UIMessage, wrapLanguageModel } from "ai";
import type { CallToolResult, ContentBlock, PromptMessage } from "@modelcontextprotocol/server";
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
  await memory.add([...response.output, ...(await run(response))]);
  const { system, messages } = await memory.window("chat", { format: "responses" });
  await client.responses.create({ model: "m", instructions: system, input: messages, tools });
}

export async function anthropic(memory: Memory, client: Anthropic) {
  const { tools, run } = memoryTools(memory, { files: true }).anthropic;
  const { system, messages } = await memory.window("chat", { format: "anthropic", tokens: 4000 });
  const request = { model: "m", max_tokens: 100, system, messages };
  const reply = await client.messages.create({ ...request, tools });
  const results = await run(reply);
  await memory.add([reply, ...results]);
  await client.beta.messages.create({ ...request, messages: [...messages, ...results], tools });
  client.beta.messages.toolRunner({ ...request, tools: [betaMemoryTool(memoryFiles(memory))] });
}

export async function aiSdk(memory: Memory, plain: Parameters<typeof wrapLanguageModel>[0]["model"]) {
  const tools = memoryTools(memory).aiSdk;
  const { system, messages } = await memory.window("chat", { format: "ai-sdk" });
  await memory.add((await generateText({ model: plain, instructions: system, messages, tools })).responseMessages);
  streamText({ model: wrapLanguageModel({ model: plain, middleware: memoryMiddleware(memory) }), prompt: "Hi", tools });
}

type Given =
  | OpenAI.ChatCompletionMessage
  | OpenAI.ChatCompletionMessageParam
  | OpenAI.Responses.ResponseInputItem
  | OpenAI.Responses.ResponseOutputItem
  | Anthropic.Message
  | Anthropic.MessageParam
  | Anthropic.Beta.BetaMessage
  | Anthropic.Beta.BetaMessageParam
  | ModelMessage
  | UIMessage
  | CallToolResult
  | ContentBlock
  | PromptMessage;

export async function anyMessage(memory: Memory, message: Given, messages: Given[]) {
  await memory.add(message);
  await memory.add(messages);
  await memory.context(messages);
  await memory.add({ role: "assistant", content: "", thinking: "Hm", images: [new Uint8Array()] });
  await memory.add({ role: "model", parts: [{ text: "Hello" }] });
  await memory.add({ type: "function_call", call_id: "a", name: "f", arguments: "{}" });
}

export async function mistakes(memory: Memory, openai: OpenAI) {
  // @ts-expect-error A misspelt field.
  await memory.add({ role: "user", contnet: "Hi" });
  const { messages } = await memory.window("chat", { format: "anthropic" });
  // @ts-expect-error One provider's messages are not another's.
  await openai.chat.completions.create({ model: "m", messages });
  // @ts-expect-error A misspelt option.
  await memory.window("chat", { token: 1000 });
  // @ts-expect-error No tool erases.
  memoryTools(memory, { only: ["forget"] });
}
