// What a caller may ask of the LLM. A field passes only if its cost in tokens is bounded by its size.

import { fields, invalid } from "../../../checks.js";
import type { RelaySettings } from "../settings.js";

export interface ChatRequest {
  /** For the LLM, without the reply's length, whose field differs between servers. */
  body: Record<string, unknown>;
  maxTokens: number;
  /** The most that the call can cost: no token is shorter than a byte. */
  mostTokens: number;
  stream: boolean;
  /** The caller asked for the last chunk of a stream, which has `usage` and no choice. */
  wantsUsage: boolean;
}

const PASSED = [
  "messages",
  "temperature",
  "top_p",
  "stop",
  "seed",
  "presence_penalty",
  "frequency_penalty",
  "reasoning_effort",
  "response_format",
  "tools",
  "tool_choice",
  "parallel_tool_calls",
];
const REPLACED = ["model", "user", "n", "stream", "stream_options", "max_tokens", "max_completion_tokens"];

/** The fields of a request that the relay takes. */
export const CHAT_FIELDS = [...PASSED, ...REPLACED];

type Loose = Record<string, unknown> | null | undefined;

export function parseChat(json: Record<string, unknown>, relay: RelaySettings): ChatRequest {
  const { messages, tools, n, stream, stream_options, ...given } = fields(json, "The body", CHAT_FIELDS);
  if (!Array.isArray(messages) || messages.length === 0) invalid("messages must be an array of at least one message.");
  if (!messages.every(isText)) invalid("The relay carries messages of text alone. Leave out images, audio and files.");
  if (tools != null && !(Array.isArray(tools) && tools.every((tool: Loose) => tool?.type === "function"))) {
    invalid('tools must be an array of tools whose type is "function".');
  }
  if ((n ?? 1) !== 1) invalid("The relay gives one choice. Leave out n.");
  if (typeof (stream ?? false) !== "boolean") invalid("stream must be true or false.");
  const asked = given.max_completion_tokens ?? given.max_tokens ?? relay.maxTokens;
  if (typeof asked !== "number" || !Number.isInteger(asked) || asked < 1) {
    invalid("The reply's length must be a whole number of tokens above 0.");
  }

  const body = {
    ...Object.fromEntries(PASSED.map((name) => [name, json[name]])),
    model: relay.model,
    ...(stream === true && { stream, stream_options: { include_usage: true } }),
  };
  const maxTokens = Math.min(asked, relay.maxTokens);
  const wantsUsage = (stream_options as Loose)?.include_usage === true;
  return { body, maxTokens, mostTokens: sizeOf(body) + maxTokens, stream: stream === true, wantsUsage };
}

/** An attachment by URL or id costs any number of tokens, and has the LLM's server fetch what the caller names. */
function isText(message: Loose): boolean {
  if (typeof message?.role !== "string" || message.audio != null) return false;
  const content = message.content ?? "";
  return (
    typeof content === "string" || (Array.isArray(content) && content.every((part: Loose) => part?.type === "text"))
  );
}

function sizeOf(body: object): number {
  try {
    return new TextEncoder().encode(JSON.stringify(body)).length;
  } catch {
    return invalid("The body is nested too deeply. Flatten it.");
  }
}
