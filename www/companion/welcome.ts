// After a break, the cat recalls where the reader was and what they last said.
import { getMemory } from "../app/memory.ts";
import type { Reading } from "../app/state.ts";
import { ago } from "../languages/format.ts";
import { companion as words, sentences } from "../languages/words.ts";
import { horizonOf } from "./records.ts";
import type { Remark } from "./Remark.tsx";

const BREAK_MS = 15 * 60_000;

export async function welcomeBack(page: Reading): Promise<Remark | undefined> {
  const { book, chapter, lastReadAt } = page;
  const away = Date.now() - (lastReadAt ?? Date.now());
  if (away < BREAK_MS) return undefined;
  const upTo = horizonOf(page);
  const filter = { document: book.id, role: "user", metadata: { type: { in: ["chat", "note"] } } } as const;
  const { items } = await (await getMemory()).list({ upTo, filter, kinds: ["message"], order: "desc", limit: 1 });
  const greeting = words.welcome(ago(away), chapter);
  return { text: sentences(greeting, items[0] && words.lastSaid), memory: items[0] };
}
