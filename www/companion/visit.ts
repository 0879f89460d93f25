// Goes to where a memory was made: its place in a book, or its turn in a chat.
import type { Item } from "purrsist";
import { getMemory } from "../app/memory.ts";
import { books, companionOpen, goTo, navigate, notify, reading } from "../app/state.ts";
import { companion as words } from "../languages/words.ts";
import { depth, soughtTurn, tab } from "./conversation.ts";
import { detail, sortOf } from "./records.ts";

/** The most that one `list` returns. */
const WHOLE_CHAT = 10_000;

export async function visit(memory: Item): Promise<void> {
  const source = memory.kind === "fact" ? memory.sources?.[0] : undefined;
  const item = (source && (await (await getMemory()).get(source))) || memory;
  const { place } = item;
  const sort = sortOf(item);
  if (!place || sort === "fact" || !books.peek().some(({ id }) => id === place.document)) {
    return navigate({ name: "memory", id: memory.id });
  }
  const from = reading.peek();
  if (sort === "said" || sort === "replied") {
    depth.value = WHOLE_CHAT;
    soughtTurn.value = item.id;
    tab.value = "chat";
    companionOpen.value = true;
    if (from?.book.id === place.document) return;
  } else if (matchMedia("(width < 56rem)").matches) {
    // Here the panel covers the page.
    companionOpen.value = false;
  }
  // A position is where something ends, which may be the first character of the next page.
  goTo({
    book: place.document,
    cfi: detail(item, "cfi"),
    position: item.start === undefined ? place.position - 1 : item.start + 1,
  });
  if (from) {
    notify(words.jumped, { label: words.back, run: () => goTo({ book: from.book.id, cfi: from.cfi }) });
  }
}
