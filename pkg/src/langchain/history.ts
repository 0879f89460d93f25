// One conversation, as LangChain's message history.

import { BaseListChatMessageHistory } from "@langchain/core/chat_history";
import {
  type AIMessage,
  type BaseMessage,
  type BaseMessageLike,
  coerceMessageLikeToMessage,
  type ToolMessage,
} from "@langchain/core/messages";
import type { AnyMessage, Item } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { Transcript, type TranscriptOptions, withoutOrphans } from "../transcript.js";

export class PurrsistChatMessageHistory extends BaseListChatMessageHistory {
  lc_namespace = ["purrsist", "history"];
  readonly #transcript: Transcript;

  constructor(memory: Memory, conversation: string, options?: TranscriptOptions) {
    super();
    this.#transcript = new Transcript(memory, conversation, options);
  }

  async getMessages(): Promise<BaseMessage[]> {
    return withoutOrphans((await this.#transcript.latest()).map(asGiven), (message) => ({
      calls: (message as AIMessage).tool_calls?.flatMap(({ id }) => id ?? []),
      answers: (message as ToolMessage).tool_call_id,
    }));
  }

  addMessage(message: BaseMessage): Promise<void> {
    return this.addMessages([message]);
  }

  override addMessages(messages: BaseMessage[]): Promise<void> {
    return this.#transcript.add(messages as AnyMessage[]);
  }

  /** Erases the conversation, and the facts that came of it. */
  override clear(): Promise<void> {
    return this.#transcript.clear();
  }
}

/** The engine stores a message in OpenAI's form, and the other fields of LangChain's apart. */
function asGiven({ role, speaker, content, extras = {} }: Item): BaseMessage {
  const { id, tool_calls, tool_call_id, langchain_metadata: rest } = extras;
  const fields = { ...(rest as object), id, name: speaker, tool_call_id, ...(tool_calls ? { tool_calls } : {}) };
  return coerceMessageLikeToMessage({ ...fields, role, content: content ?? "" } as BaseMessageLike);
}
