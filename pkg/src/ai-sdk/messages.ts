// Which of a call's messages are stored, and in what form.
//
// A call stores what follows the model's last reply, and then its own reply. So what comes before that reply
// is not stored again, however it was trimmed, and what the user erased does not come back from there.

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
/** Of a message's text. The memory takes 1 MiB, and the rest is for the marks of what was cut. */
const MOST_BYTES = 1_000_000;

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

/** A message that the memory would refuse as too long keeps the beginning of each part. */
function fitted({ role, content }: Said): Said {
  const encoder = new TextEncoder();
  if (encoder.encode(JSON.stringify(content)).length <= MOST_BYTES) return { role, content };
  const room = new Uint8Array(Math.floor(MOST_BYTES / content.length));
  const cut = (text: string) => {
    const { read } = encoder.encodeInto(text, room);
    return read < text.length ? `${text.slice(0, read)}\n[Cut short.]` : text;
  };
  const parts = content.map((part): Part => {
    if (part.type === "text") return { ...part, text: cut(part.text) };
    if (part.type !== "tool-result") return part;
    const { type, value = "" } = part.output;
    const whole = typeof value === "string" ? value : JSON.stringify(value);
    const text = cut(whole);
    if (text === whole) return part;
    return { ...part, output: { type: type.startsWith("error") ? "error-text" : "text", value: text } };
  });
  return { role, content: parts };
}

/** The prompt's conversation: all up to the model's last reply, and what is new since. */
export function split(prompt: readonly PromptMessage[]): { history: Said[]; fresh: Said[] } {
  const said = prompt.flatMap(({ role, content }) =>
    typeof content === "string" ? [] : [fitted({ role, content: keptParts(content, role) } as Said)],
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
