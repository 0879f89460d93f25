// One conversation's messages, as a framework's history or session reads and erases them.

import { fields, invalid, isText } from "./checks.js";
import { listUpTo } from "./follow.js";
import type { AnyMessage, Filter, Item } from "./generated/types.js";
import type { Memory } from "./memory.js";
import { targetOf } from "./tools/tool.js";

export interface TranscriptOptions {
  /** Keeps one character's or agent's memories apart. */
  scope?: string | undefined;
}

export class Transcript {
  readonly conversation: string;
  readonly #memory: Memory;
  readonly #scope: string | undefined;
  readonly #filter: Filter;

  constructor(memory: Memory, conversation: string, options?: TranscriptOptions) {
    const { scope } = targetOf(memory, fields(options, "options", ["scope"]).scope);
    if (!isText(conversation)) invalid("conversation must be text that is not empty.");
    [this.conversation, this.#memory, this.#scope] = [conversation, memory, scope];
    this.#filter = { conversation, kind: "message", scope: scope ?? { exists: false } };
  }

  async add(messages: AnyMessage[]): Promise<void> {
    if (messages.length > 0) await this.#memory.add(messages, { conversation: this.conversation, scope: this.#scope });
  }

  /** The oldest first. */
  async latest(count = Infinity): Promise<Item[]> {
    if (count <= 0) return [];
    const { items } = await listUpTo(this.#memory, count, { filter: this.#filter, scope: this.#scope, order: "desc" });
    return items.toReversed();
  }

  async pop(): Promise<Item | undefined> {
    const [last] = await this.latest(1);
    if (last) await this.#memory.delete(last.id);
    return last;
  }

  async clear(): Promise<void> {
    await this.#memory.forget(this.#filter);
  }
}

/**
 * Leaves out what an erasure has parted, which a provider would refuse: a result with no call, and a call with no result.
 * The calls at the very end may still wait for theirs.
 */
export function withoutOrphans<Message>(
  messages: Message[],
  linksOf: (message: Message) => { calls?: string[]; answers?: string | undefined },
): Message[] {
  const links = messages.map(linksOf);
  const answered = new Set(links.map(({ answers }) => answers));
  const lastSaid = links.findLastIndex(({ calls, answers }) => !calls?.length && answers === undefined);
  const called = new Set<string>();
  return messages.filter((_, n) => {
    const [{ calls = [], answers }, isWaiting] = [links[n]!, n > lastSaid];
    if (answers !== undefined) return called.has(answers);
    if (!calls.every((id) => answered.has(id)) && !isWaiting) return false;
    for (const id of calls) called.add(id);
    return true;
  });
}
