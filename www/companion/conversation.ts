// The chat about the open book, as it is stored.
import { signal } from "@preact/signals";
import type { Item } from "purrsist";
import { getMemory } from "../app/memory.ts";
import type { Excerpt } from "./quoting.ts";
import { chatOf, listAll } from "./records.ts";

export interface Turn {
  item: Item;
  /** The memories that a reply drew on, less any that were forgotten since, and the sentences that it quotes. */
  used: Item[];
}

export const chat = signal<{ book: string; turns: Turn[]; more: boolean } | undefined>(undefined);
/** The turn that a click on a memory asked to see. */
export const soughtTurn = signal<string | undefined>(undefined);
export const tab = signal<"chat" | "marks">("chat");
/** How many of the latest turns are loaded. */
export const depth = signal(100);

let latestLoad: Promise<void> | undefined;

/** Resolves when `chat` is up to date, also if a later load overtakes this one. Until then a new reply is not in it. */
export function loadChat(book: string): Promise<void> {
  const load: Promise<void> = readChat(book).then((read) =>
    load === latestLoad ? void (chat.value = read) : latestLoad,
  );
  return (latestLoad = load);
}

async function readChat(book: string) {
  const memory = await getMemory();
  const filter = { conversation: chatOf(book) };
  const { items, cursor } = await memory.list({ kinds: ["message"], filter, order: "desc", limit: depth.peek() });
  const id = [...new Set(items.flatMap(usedBy))];
  const found = id.length ? await listAll({ kinds: ["message", "fact", "document"], ended: true, filter: { id } }) : [];
  const byId = new Map(found.map((item) => [item.id, item]));
  const turns = items
    .toReversed()
    .map((item) => ({ item, used: [...usedBy(item).flatMap((key) => byId.get(key) ?? []), ...sentencesIn(item)] }));
  return { book, turns, more: cursor !== undefined };
}

function usedBy({ metadata: { used } }: Item): string[] {
  return Array.isArray(used) ? used.filter((id) => typeof id === "string") : [];
}

/** Each as a passage of its own. An import can bring any metadata. */
function sentencesIn(reply: Item): Item[] {
  const { id, place, metadata } = reply;
  const listed = (Array.isArray(metadata.sentences) ? metadata.sentences : []) as (Partial<Excerpt> | null)[];
  return listed.flatMap((sentence): Item | [] => {
    const { text, start, chapter } = sentence ?? {};
    if (!place || typeof text !== "string" || typeof start !== "number") return [];
    const end = { ...place, position: start + text.length };
    return {
      ...reply,
      id: `${id} ${start}`,
      kind: "document",
      text,
      start,
      place: end,
      metadata: { title: metadata.title, chapter },
    };
  });
}
