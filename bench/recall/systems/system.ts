// What the evaluation asks of purrsist and of each baseline, once it holds a history.

import type { Question } from "../datasets/index.ts";

/** All that a system sees of a question. */
export type Asked = Pick<Question, "text" | "earlier" | "now">;

export interface System {
  /** The best results first, each as the ids of the messages that it stands for. */
  search(asked: Asked, limit: number): Promise<string[][]>;
  /** The ids of the messages inside a context of this budget, its text, and its size as the system counts it. */
  context(asked: Asked, tokens: number): Promise<{ messages: string[]; text: string; tokens: number }>;
  /** Higher when the history, less the `hidden` conversations, is likelier to hold an answer. */
  confidence?(asked: Asked, hidden: string[]): Promise<number>;
}
