// How a streamed chat is asked for and read, in OpenAI's protocol and in Anthropic's.
import type { Endpoint } from "./endpoint.ts";

export interface Prompt {
  system: string;
  messages: { role: "user" | "assistant"; content: string }[];
}

/** One event of a stream, or the whole reply of a server that does not stream. */
export interface Payload {
  error?: unknown;
  type?: string;
  delta?: { text?: string; stop_reason?: string };
  stop_reason?: string;
  content?: { text?: string }[];
  choices?: { delta?: { content?: string }; message?: { content?: string }; finish_reason?: string }[];
}

interface Protocol {
  /** The same rule as the memory's, so that one address serves both. */
  path(base: string): string;
  /** The address that lists the models, given that of a chat. */
  models(chat: URL): URL;
  headers(apiKey: string): Record<string, string>;
  body(prompt: Prompt): object;
  text(payload: Payload): string | undefined;
  ends(payload: Payload): boolean;
  /** The reply has reached the most that the model may write. */
  isCut(payload: Payload): boolean;
}

/** Anthropic requires a limit. Replies are asked to be far shorter. */
const MAX_TOKENS = 2048;

export const protocols: Record<Endpoint["provider"], Protocol> = {
  openai: {
    path: (base) => `${base.replace(/\/chat\/completions$/, "")}/chat/completions`,
    models: (chat) => new URL(`../models${chat.search}`, chat),
    headers: (apiKey): Record<string, string> => (apiKey ? { authorization: `Bearer ${apiKey}` } : {}),
    body: ({ system, messages }) => ({ messages: [{ role: "system", content: system }, ...messages] }),
    text: ({ choices }) => (choices?.[0]?.delta ?? choices?.[0]?.message)?.content,
    ends: ({ choices }) => Boolean(choices?.[0]?.finish_reason),
    isCut: ({ choices }) => choices?.[0]?.finish_reason === "length",
  },
  anthropic: {
    path: (base) => `${base.replace(/\/v1(\/messages)?$/, "")}/v1/messages`,
    models(chat) {
      const url = new URL(`models${chat.search}`, chat);
      // Without a limit, the list stops at 20.
      url.searchParams.set("limit", "1000");
      return url;
    },
    headers: (apiKey) => ({
      ...(apiKey && { "x-api-key": apiKey }),
      "anthropic-version": "2023-06-01",
      "anthropic-dangerous-direct-browser-access": "true",
    }),
    body: (prompt) => ({ ...prompt, max_tokens: MAX_TOKENS }),
    text: ({ delta, content }) => delta?.text ?? content?.map((block) => block.text ?? "").join(""),
    ends: ({ type }) => type === "message_stop",
    isCut: (payload) => /max_tokens|context_window/.test((payload.delta ?? payload).stop_reason ?? ""),
  },
};
