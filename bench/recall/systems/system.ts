// What the evaluation asks of purrsist and of each baseline, once it holds a history.

/** All that a system sees of a question. */
export interface Asked {
  text: string;
  now: string;
}

export interface System {
  /** The best results first, each as the ids of the messages that it stands for. */
  search(asked: Asked, limit: number): Promise<string[][]>;
  /** The ids of the messages inside a context of this budget, and its text. */
  context(asked: Asked, tokens: number): Promise<{ messages: string[]; text: string }>;
  /** Higher when the history, less the `hidden` conversations, is likelier to hold an answer. */
  confidence?(asked: Asked, hidden: string[]): Promise<number>;
}
