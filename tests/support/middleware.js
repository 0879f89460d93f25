// The middleware around a real provider of the AI SDK, whose server is scripted.
import assert from "node:assert/strict";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, wrapLanguageModel } from "ai";
import { memoryMiddleware } from "purrsist/ai-sdk";
import { open } from "./memory.js";
import { scriptedChat } from "./providers.js";

export async function start(t, options = {}, given) {
  const [chat, memory, errors] = [await scriptedChat(), given ?? (await open(t, { embedder: false })), []];
  t.after(chat.close);
  const plain = createOpenAICompatible({ name: "scripted", baseURL: chat.baseURL })("m");
  const middleware = memoryMiddleware(memory, { onError: (error) => errors.push(error), ...options });
  return { chat, memory, errors, plain, model: wrapLanguageModel({ model: plain, middleware }) };
}

export const user = (content) => ({ role: "user", content });

export const assistant = (content) => ({ role: "assistant", content });

export async function fail({ chat, model }, call) {
  chat.replies.push({ status: 400 });
  await assert.rejects(generateText({ model, ...call }), /Not now/);
}

export async function succeed({ chat, model }, call, reply) {
  chat.replies.push(reply);
  await generateText({ model, ...call });
}
