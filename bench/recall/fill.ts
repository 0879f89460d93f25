// Makes a history larger, to see how recall changes with size alone.

import { type Conversation, DAY_MS, type History, opaqueId } from "./datasets/history.ts";

/** A message of up to this many characters is one passage. */
const SHORT = 300;
/** Where the names of the added conversations begin. */
const ADDED = 5000;

/** Puts the short messages of other histories before its own, until it has `size` messages. */
export function fill(history: History, others: History[], size: number): History {
  let missing = size - history.conversations.reduce((count, { messages }) => count + messages.length, 0);
  const [start, added] = [Date.parse(history.conversations[0]!.at), [] as Conversation[]];
  for (const conversation of others.flatMap(({ conversations }) => conversations)) {
    const c = ADDED + added.length;
    const short = conversation.messages.filter(({ content }) => content.length <= SHORT).slice(0, Math.max(missing, 0));
    if (short.length === 0) continue;
    const messages = short.map((message, m) => ({ ...message, id: opaqueId(c, m) }));
    added.unshift({ id: opaqueId(c), at: new Date(start - (added.length + 1) * DAY_MS).toISOString(), messages });
    if ((missing -= short.length) <= 0) break;
  }
  if (missing > 0) throw new Error(`--among has too few short messages for --fill ${size}.`);
  return { ...history, conversations: [...added, ...history.conversations] };
}
