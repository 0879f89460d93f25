// The call to the LLM, and how much of its answer a caller may see. Its headers, and its words about the key or
// the account, stay here.

import { HttpError } from "../failure.js";
import type { RelaySettings } from "../settings.js";
import type { ChatRequest } from "./request.js";

/** A whole reply, or one chunk of a stream. */
export interface Reply {
  choices: unknown[];
  usage?: { total_tokens?: unknown; prompt_tokens?: unknown; completion_tokens?: unknown } | null;
}

/** A placeholder such as "ollama" is no secret, and blanking it would damage the reply. */
const SHORTEST_SECRET = 8;
const LONGEST_COMPLAINT = 500;

export const llmFailed = (what: string, headers = {}) =>
  new HttpError(
    502,
    "llm_failed",
    `The relay's LLM ${what}. Try again, or check the PURRSIST_RELAY settings.`,
    headers,
  );

/** Resolves once the LLM has accepted the call. */
export async function callUpstream(chat: ChatRequest, relay: RelaySettings): Promise<Response> {
  const { url, apiKey } = relay;
  const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  // The caller does not choose the field, because a server that ignores it would write without end.
  let lengthField = /\.openai(\.azure)?\.com$/.test(new URL(url).hostname) ? "max_completion_tokens" : "max_tokens";
  for (;;) {
    const body = JSON.stringify({ ...chat.body, [lengthField]: chat.maxTokens });
    const response = await fetch(url, { method: "POST", headers, body, redirect: "manual" }).catch(() => {
      throw llmFailed("could not be reached");
    });
    if (response.ok) return response;
    const complaint = complaintIn(await response.text().catch(() => ""));
    if (response.status !== 400 || lengthField !== "max_tokens" || !complaint.includes("max_completion_tokens")) {
      throw refusal(response, complaint, apiKey);
    }
    lengthField = "max_completion_tokens";
  }
}

/** A success may hold an error, which is not passed on. */
export function parseReply(text: string, { apiKey = "" }: RelaySettings): Reply {
  const reply = parse(apiKey.length < SHORTEST_SECRET ? text : text.replaceAll(apiKey, "[key]"));
  if (!Array.isArray(reply?.choices) || reply.error) throw llmFailed("answered with something other than a reply");
  return reply as unknown as Reply;
}

/** What the LLM says that the call cost, if it says. */
export function tokensIn({ usage }: Reply): number | undefined {
  const tokens = usage?.total_tokens ?? Number(usage?.prompt_tokens) + Number(usage?.completion_tokens);
  return typeof tokens === "number" && Number.isSafeInteger(tokens) && tokens > 0 ? tokens : undefined;
}

function refusal({ status, headers }: Response, complaint: string, apiKey = ""): HttpError {
  // Clients read these to learn that a prompt is too long, or that a format is not supported.
  if (status === 400 || status === 413 || status === 422) {
    // Servers quote a key by its two ends.
    const ends = apiKey.length < SHORTEST_SECRET ? [] : [apiKey.slice(0, 6), apiKey.slice(-4)];
    const words = complaint.replace(/\S+/g, (word) => (ends.some((end) => word.includes(end)) ? "[key]" : word));
    const code = status === 413 ? "limit_exceeded" : "invalid_argument";
    return new HttpError(status, code, `The LLM said: ${words.slice(0, LONGEST_COMPLAINT)}`);
  }
  if (status === 401 || status === 402 || status === 403) {
    const message = `The LLM refused the relay (HTTP ${status}). Check PURRSIST_RELAY_API_KEY and its account.`;
    return new HttpError(502, "llm_unauthorized", message, { "x-should-retry": "false" });
  }
  const seconds = headers.get("retry-after") ?? "";
  return llmFailed(`answered HTTP ${status}`, /^\d{1,5}$/.test(seconds) ? { "retry-after": seconds } : {});
}

function complaintIn(text: string): string {
  const { error, message, detail } = parse(text) ?? {};
  const said = (error as { message?: unknown } | undefined)?.message ?? error ?? message ?? detail ?? text;
  return typeof said === "string" ? said : JSON.stringify(said);
}

function parse(text: string): Record<string, unknown> | null {
  try {
    return JSON.parse(text) as Record<string, unknown> | null;
  } catch {
    return null;
  }
}
