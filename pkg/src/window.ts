// The messages of a window, typed so that the SDK that `format` names takes them with no cast.
//
// Messages come back as they were added. These types name the common parts, and any other passes through.

import type { ContextWindow as AnyWindow, WindowFormat } from "./generated/types.js";

type Text = { type: "text"; text: string };
type Json = null | string | number | boolean | Json[] | { [key: string]: Json };

type OpenAiMessage =
  | { role: "system" | "developer"; content: string | Text[]; name?: string }
  | { role: "user"; content: string | (Text | { type: "image_url"; image_url: { url: string } })[]; name?: string }
  | {
      role: "assistant";
      content: string | Text[] | null;
      name?: string;
      tool_calls?: { type: "function"; id: string; function: { name: string; arguments: string } }[];
    }
  | { role: "tool"; content: string | Text[]; tool_call_id: string };

type AnthropicPart =
  | Text
  | { type: "thinking"; thinking: string; signature: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; content?: string | Text[]; is_error?: boolean };

type AiSdkCall = { type: "tool-call"; toolCallId: string; toolName: string; input: unknown };
type AiSdkOutput = { type: "text" | "error-text"; value: string } | { type: "json" | "error-json"; value: Json };

type AiSdkMessage =
  | { role: "user"; content: string | (Text | { type: "file"; data: string | Uint8Array | URL; mediaType: string })[] }
  | { role: "assistant"; content: string | (Text | { type: "reasoning"; text: string } | AiSdkCall)[] }
  | { role: "tool"; content: { type: "tool-result"; toolCallId: string; toolName: string; output: AiSdkOutput }[] };

type ResponsesItem =
  | { role: "user" | "assistant" | "system" | "developer"; content: string; type?: "message" }
  | { type: "reasoning"; id: string; summary: { type: "summary_text"; text: string }[] }
  | { type: "function_call"; call_id: string; name: string; arguments: string }
  | { type: "function_call_output"; call_id: string; output: string };

type GeminiPart =
  | { text: string }
  | { functionCall: { name: string; args?: Record<string, unknown> } }
  | { functionResponse: { name: string; response: Record<string, unknown> } };

export type WindowMessage<Format extends WindowFormat = "openai"> = {
  openai: OpenAiMessage;
  anthropic: { role: "user" | "assistant"; content: string | AnthropicPart[] };
  "ai-sdk": AiSdkMessage;
  responses: ResponsesItem;
  gemini: { role: "user" | "model"; parts: GeminiPart[] };
}[Format];

/** What to send next, with messages of one format's type. */
export type ContextWindow<Format extends WindowFormat = "openai"> = Omit<AnyWindow, "messages"> & {
  messages: WindowMessage<Format>[];
};
