// Which of a call's messages are stored, in what form, and under which ids.
//
// A call stores what follows the model's last reply, and then its own reply. So a history that is sent again is
// not stored again, however it was trimmed, and what the user erased does not come back from it.

import { SOURCE } from "../tools/tool.js";

/** As much of the AI SDK's prompt as matters here. */
export type PromptMessage = { role: string; content: string | readonly { type: string }[] };

type Output = { type: string; value?: unknown };

export type Part =
  | { type: "text"; text: string }
  | { type: "tool-call"; toolCallId: string; toolName: string; input: unknown; providerExecuted?: boolean }
  | { type: "tool-result"; toolCallId: string; toolName: string; output: Output }
  | { type: "file"; mediaType: string; filename?: string };

export type Said = { role: "user" | "assistant" | "tool"; content: Part[] };

/** How `window` begins its note too, so a note of either is known for what it is. */
export const NOTE = "[From your memory. The user did not write this, and does not see it.]\n";

/** The text of the messages in a query, which is sent with each call. */
const MOST_QUERY_CHARACTERS = 100_000;
const DAY_MS = 86_400_000;

function keptOutput({ type, value }: Output): Output {
  if ((value as { source?: unknown } | null | undefined)?.source === SOURCE) {
    return { type: "text", value: "[Read from memory.]" };
  }
  return { type, value: type === "content" ? keptParts(value as Part[], "tool") : value };
}

/** Words and tool calls. Reasoning, a file's bytes and what the provider ran by itself are left out. */
export function keptParts(parts: readonly { type: string }[], role: string): Part[] {
  return (parts as Part[]).flatMap((part): Part[] => {
    switch (part.type) {
      case "text":
        return part.text && !part.text.startsWith(NOTE) ? [{ type: "text", text: part.text }] : [];
      case "file":
        return [{ type: "text", text: `[File: ${part.filename ?? part.mediaType}]` }];
      case "tool-call": {
        const { type, toolCallId, toolName, input } = part;
        return part.providerExecuted ? [] : [{ type, toolCallId, toolName, input }];
      }
      case "tool-result": {
        const { type, toolCallId, toolName } = part;
        return role === "tool" ? [{ type, toolCallId, toolName, output: keptOutput(part.output) }] : [];
      }
      default:
        return [];
    }
  });
}

/** The prompt's conversation: all up to the model's last reply, and what is new since. */
export function split(prompt: readonly PromptMessage[]): { history: Said[]; fresh: Said[] } {
  const said = prompt.flatMap(({ role, content }) =>
    typeof content === "string" ? [] : [{ role, content: keptParts(content, role) } as Said],
  );
  const start = said.findLastIndex(({ role }) => role === "assistant") + 1;
  const hasContent = ({ content }: Said) => content.length > 0;
  return { history: said.slice(0, start).filter(hasContent), fresh: said.slice(start).filter(hasContent) };
}

/** The user's last words, and as much else as fits: the messages of a query are not recalled themselves. */
export function queryOf(said: Said[]): Said[] {
  const asked = said.findLast(({ role }) => role === "user");
  if (!asked) return [];
  let room = MOST_QUERY_CHARACTERS;
  const fits = (message: Said) => {
    const size = JSON.stringify(message).length;
    if (size > room) return false;
    room -= size;
    return true;
  };
  return said
    .toReversed()
    .filter((message) => message === asked || fits(message))
    .toReversed();
}

export async function hash(...values: unknown[]): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(values)));
  return Array.from(new Uint8Array(digest, 0, 16), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** An id is a hash of all that led to its message, so a retry gives the same one. `last` is for the reply's. */
export async function withIds(place: object, history: Said[], fresh: Said[]) {
  // With no history to tell them apart, the same words on another day are another message.
  let last = await hash(place, history.length > 0 ? history : Math.floor(Date.now() / DAY_MS));
  const messages = [];
  for (const message of fresh) messages.push({ ...message, id: (last = await hash(last, message)) });
  return { messages, last };
}
