// What the reader knows of a record. Metadata may come from an imported file, so its types are checked.
import type { Item } from "purrsist";
import type { Description } from "purrsist/inspector";
import { books, goTo } from "../app/state.ts";
import { companion, remembered as words } from "../languages/words.ts";

function field({ metadata }: Item, name: "title" | "chapter" | "quote" | "cfi" | "type"): string | undefined {
  const value = metadata[name];
  return typeof value === "string" && value ? value : undefined;
}

const bookOf = ({ place }: Item) => books.value.find(({ id }) => id === place?.document);

export const titleOf = (item: Item) => bookOf(item)?.title ?? field(item, "title");

export function describe(item: Item): Description {
  const [{ kind, role, place }, book] = [item, bookOf(item)];
  const isUnread = kind === "document" && (place?.position ?? Infinity) > (book?.furthest ?? -1);
  return {
    speaker: role === "assistant" && field(item, "type") === "chat" ? companion.name : undefined,
    source: [titleOf(item), field(item, "chapter")],
    quote: kind === "fact" ? undefined : field(item, "quote"),
    concealed: isUnread ? words.unread : undefined,
    action: book && {
      label: words.open,
      run: () => goTo({ book: book.id, position: place?.position, cfi: field(item, "cfi") }),
    },
  };
}
