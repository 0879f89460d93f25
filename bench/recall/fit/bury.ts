// Puts labelled messages into a history, for fitting.

import { type Conversation, conversationsOf, type History, opaqueId, type Question } from "../datasets/history.ts";

/** Where the names of the added conversations begin. */
const ADDED = 1000;

export class Burial {
  readonly #id: string;
  readonly #background: Conversation[];
  readonly #conversations: Conversation[];
  readonly #questions: Question[] = [];
  readonly #now: string;

  /** The messages that the history's own questions need are left out, so that they contradict none of the new ones. */
  constructor(id: string, { conversations, questions }: History) {
    const needed = new Set(questions.flatMap(({ evidence, outdated = [] }) => [...evidence, ...outdated]));
    this.#background = conversations
      .map((conversation) => ({
        ...conversation,
        messages: conversation.messages.filter((said) => !needed.has(said.id)),
      }))
      .filter(({ messages }) => messages.length > 0);
    [this.#id, this.#conversations, this.#now] = [id, [...this.#background], questions[0]!.now];
  }

  /**
   * Adds messages in a row, at a share of the history's length, and returns their ids. With `alone` they are a
   * conversation of their own, and otherwise go into the middle of one. A fit must see both, or it learns to like either.
   */
  say(texts: string[], share: number, alone: boolean): string[] {
    let conversation = this.#background[Math.floor(share * this.#background.length)]!;
    if (alone) {
      const at = new Date(Date.parse(conversation.at) + 60_000).toISOString();
      this.#conversations.push((conversation = { id: opaqueId(ADDED + this.#conversations.length), at, messages: [] }));
    }
    const { id, messages } = conversation;
    const added = texts.map((content, n) => ({
      id: `${id}m${ADDED + messages.length + n}`,
      role: "user" as const,
      content,
    }));
    messages.splice(2 * Math.ceil(messages.length / 4), 0, ...added);
    return added.map((message) => message.id);
  }

  ask(text: string, category: string, evidence: string[], outdated: string[] = []): void {
    const id = `${this.#id}-${this.#questions.length}`;
    const evidenceConversations = conversationsOf([...evidence, ...outdated]);
    this.#questions.push({
      id,
      text,
      category,
      now: this.#now,
      answer: "",
      answerable: true,
      evidence,
      evidenceConversations,
      outdated,
    });
  }

  history(): History {
    const conversations = this.#conversations.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
    return { id: this.#id, conversations, questions: this.#questions };
  }
}
