/** What was said: a string, or any provider's part or parts. */
export type Content = string | null | object | readonly (string | object)[];

/** A message with a role. A provider's own fields are kept as given, also those that are not listed here. */
export type MessageInput = {
  /** By default, "user". A provider's own name for a role, such as Gemini's "model", is understood. */
  role?: Role | (string & {});
  content?: Content;
  /** The name for `content` in Gemini's messages and the AI SDK's UI messages. */
  parts?: Content;
  /** Who spoke, when a role does not say enough. */
  speaker?: string;
  /** OpenAI's name for `speaker`. */
  name?: string;
  /** Your own id, which makes the call safe to repeat. */
  id?: string;
  at?: TimeInput;
  /** An object, which is laid over the call's. */
  metadata?: unknown;
  place?: Place;
  tool_calls?: unknown;
  tool_call_id?: unknown;
  tool_name?: unknown;
  function_call?: unknown;
  parsed?: unknown;
  refusal?: unknown;
  annotations?: unknown;
  audio?: unknown;
  images?: unknown;
  thinking?: unknown;
  reasoning?: unknown;
  reasoning_content?: unknown;
  reasoning_details?: unknown;
  extra_content?: unknown;
  providerOptions?: unknown;
};

/** What has a `type` in place of a role, such as an item of OpenAI's Responses or a block of MCP's. */
export type ProviderItem = {
  type?: string | null;
  id?: string | null;
  status?: unknown;
  call_id?: unknown;
  name?: unknown;
  arguments?: unknown;
  input?: unknown;
  output?: unknown;
  summary?: unknown;
  encrypted_content?: unknown;
  text?: unknown;
  resource?: unknown;
};

