// Performs one LLM call that the engine has written. Whatever goes wrong is a reply too, for the engine to judge.

import { messageOf } from "../error.js";
import type { LlmCall, LlmReply } from "../generated/types.js";
import type { AppParts, LlmEndpoint, LlmFunction } from "../options.js";
import { later, unlessAborted } from "./waiting.js";

/** The `message` may quote the prompt, so the engine, which stores its errors, takes no notice of it. */
export type CallFailure = Extract<LlmReply, { type: "failure" }> & { message: string };
type HttpCall = Extract<LlmCall, { type: "http" }>;
type FunctionCall = Extract<LlmCall, { type: "function" }>;

/** Far above any real reply. It bounds what a wrong URL can make us hold. */
const MAX_REPLY_LENGTH = 4 << 20;
/** A placeholder such as "x" or "ollama" is no secret, and blanking it would damage the reply. */
const SHORTEST_SECRET = 8;

const failure = (kind: CallFailure["kind"], message: string): CallFailure => ({ type: "failure", kind, message });

export async function callLlm(
  call: LlmCall,
  llm: NonNullable<AppParts["llm"]>,
  closing: AbortSignal,
): Promise<LlmReply> {
  const controller = new AbortController();
  const { signal } = controller;
  const abort = () => controller.abort();
  const cancelTimer = later(call.timeoutMs, abort);
  closing.addEventListener("abort", abort);
  try {
    closing.throwIfAborted();
    const reply = call.type === "http" ? post(call, llm as LlmEndpoint, signal) : ask(call, llm as LlmFunction, signal);
    return await unlessAborted(reply, signal);
  } catch {
    return failure("timeout", `no reply within ${call.timeoutMs} ms`);
  } finally {
    cancelTimer();
    closing.removeEventListener("abort", abort);
  }
}

async function ask(
  { messages, schema, maxTokens }: FunctionCall,
  llm: LlmFunction,
  signal: AbortSignal,
): Promise<LlmReply> {
  try {
    const text: unknown = await llm({ messages, schema, maxTokens, signal });
    if (typeof text === "string") return { type: "text", text };
    return failure("thrown", `the llm function must return a string, but returned a value of type ${typeof text}`);
  } catch (thrown) {
    return failure("thrown", messageOf(thrown));
  }
}

async function post(call: HttpCall, { apiKey, fetch: ownFetch }: LlmEndpoint, signal: AbortSignal): Promise<LlmReply> {
  let key: unknown;
  try {
    key = (typeof apiKey === "function" ? await apiKey() : apiKey) ?? "";
  } catch (thrown) {
    return failure("key", `the apiKey function failed: ${messageOf(thrown)}`);
  }
  if (typeof key !== "string" || /[^\x20-\x7e]/.test(key.trim())) {
    return failure("key", "the API key must be a string of printable ASCII on one line");
  }
  const secret = key.trim();
  // An app's own `fetch` may add the key, or go elsewhere.
  if (call.needsKey && !secret && !ownFetch) return failure("key", "there is neither a key nor a baseUrl");
  const send = ownFetch ?? fetch;
  const blank = (text: string) => (secret.length < SHORTEST_SECRET ? text : text.replaceAll(secret, "[key]"));
  const headers = secret ? { ...call.headers, [call.keyHeader]: call.keyPrefix + secret } : call.headers;
  try {
    // A redirect could carry the conversation, and a key in a custom header, to a host that the app did not choose.
    const response = await send(call.url, { method: "POST", headers, body: call.body, signal, redirect: "manual" });
    if (response.type === "opaqueredirect" || (response.status >= 300 && response.status < 400)) {
      await response.body?.cancel();
      return failure("network", "the endpoint redirects; set baseUrl to the final address");
    }
    const retryAfter = response.headers.get("retry-after") ?? undefined;
    return { type: "http", status: response.status, retryAfter, body: blank(await readText(response)) };
  } catch (thrown) {
    const cause = (thrown as Error | undefined)?.cause;
    return failure("network", blank(messageOf(thrown) + (cause ? ` (${messageOf(cause)})` : "")));
  }
}

async function readText(response: Response): Promise<string> {
  if (!response.body?.pipeThrough) return response.text();
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    text += chunk.value;
    if (text.length > MAX_REPLY_LENGTH) {
      await reader.cancel();
      throw new Error(`the reply is longer than ${MAX_REPLY_LENGTH} characters`);
    }
  }
  return text;
}
