// After a break, the cat recalls where the reader was and what they last said.
import { getMemory } from "../app/memory.ts";
import type { Reading } from "../app/state.ts";
import { positionOf, splitPosition } from "../books/book.ts";
import type { Remark } from "./Remark.tsx";
import { words } from "./words.ts";

const MINUTE = 60_000;
const BREAK_MS = 15 * MINUTE;
const UNITS = [
  ["year", 365 * 24 * 60 * MINUTE],
  ["month", 30 * 24 * 60 * MINUTE],
  ["week", 7 * 24 * 60 * MINUTE],
  ["day", 24 * 60 * MINUTE],
  ["hour", 60 * MINUTE],
] as const;

function ago(ms: number): string {
  const [unit, length] = UNITS.find(([, span]) => ms >= span) ?? ["minute", MINUTE];
  return new Intl.RelativeTimeFormat(document.documentElement.lang).format(-Math.round(ms / length), unit);
}

export async function welcomeBack({ book, chapter, position, lastReadAt }: Reading): Promise<Remark | undefined> {
  const away = Date.now() - (lastReadAt ?? Date.now());
  if (away < BREAK_MS) return undefined;
  // To the section's end: on another screen the same page may end just before the place where it was said.
  const upTo = { document: book.id, position: positionOf(splitPosition(position).section + 1, 0) - 1 };
  const filter = { document: book.id, role: "user", metadata: { type: { in: ["chat", "note"] } } } as const;
  const { items } = await (await getMemory()).list({ upTo, filter, kinds: ["message"], order: "desc", limit: 1 });
  const greeting = words.welcome(ago(away), chapter);
  return { text: items[0] ? `${greeting} ${words.lastSaid}` : greeting, memory: items[0] };
}
