// `purrsist/openai-agents`: a session and tools for OpenAI's Agents SDK.

import { type AgentInputItem, type Session, tool, type Tool } from "@openai/agents";
import type { Item } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { asText } from "../tools/forms.js";
import { chooseTools, type ToolChoice } from "../tools/tools.js";
import { Transcript, type TranscriptOptions, withoutOrphans } from "../transcript.js";

export type { ToolChoice, TranscriptOptions };

/** The SDK gives this id to all replies that have none. As an id, it would make a second "Done." a repeat. */
const PLACEHOLDER_ID = "FAKE_ID";

/** A session whose items are the messages of one conversation. */
export class PurrsistSession implements Session {
  readonly #transcript: Transcript;

  constructor(memory: Memory, conversation: string, options?: TranscriptOptions) {
    this.#transcript = new Transcript(memory, conversation, options);
  }

  async getSessionId(): Promise<string> {
    return this.#transcript.conversation;
  }

  /** The items from the last compaction on. */
  async getItems(limit?: number): Promise<AgentInputItem[]> {
    const items = withoutOrphans((await this.#transcript.latest(limit)).map(asGiven), (item) => ({
      calls: item.type === "function_call" ? [item.callId] : [],
      answers: item.type === "function_call_result" ? item.callId : undefined,
    }));
    return items.slice(
      Math.max(
        0,
        items.findLastIndex(({ type }) => type === "compaction"),
      ),
    );
  }

  addItems(items: AgentInputItem[]): Promise<void> {
    return this.#transcript.add(items.map((item) => (item.id === PLACEHOLDER_ID ? { ...item, id: undefined } : item)));
  }

  /** Without this, the SDK would clear the session to compact it, and the memory would lose the conversation. */
  replaceHistoryWithCompaction(items: AgentInputItem[]): Promise<void> {
    return this.addItems(items);
  }

  async popItem(): Promise<AgentInputItem | undefined> {
    const last = await this.#transcript.pop();
    return last && asGiven(last);
  }

  /** Erases the conversation, and the facts that came of it. */
  clearSession(): Promise<void> {
    return this.#transcript.clear();
  }
}

function asGiven({ role, content, extras = {} }: Item): AgentInputItem {
  if ((extras.type ?? "message") === "message") return { role, content, ...extras } as AgentInputItem;
  const field = role === "tool" ? "output" : "content";
  return { ...extras, ...(content !== null && { [field]: content }) } as AgentInputItem;
}

/** The tools with which an agent manages its memory. */
export function memoryTools(memory: Memory, options?: ToolChoice): Tool[] {
  const { target, tools } = chooseTools(memory, options);
  return tools.map(({ name, description, input, run }) =>
    tool({
      name,
      description,
      // Strict mode has no optional fields. A tool checks its own input.
      strict: false,
      parameters: { ...structuredClone(input), additionalProperties: true },
      execute: async (given) => (await asText(() => run(target, given))).text,
    }),
  );
}
