// What the reader knows of a record.
import type { Item } from "purrsist";
import type { Description } from "purrsist/inspector";
import { books, goTo } from "../app/state.ts";
import { detail } from "../companion/records.ts";
import { companion, remembered as words } from "../languages/words.ts";

const bookOf = ({ place }: Item) => books.value.find(({ id }) => id === place?.document);

export const titleOf = (item: Item) => bookOf(item)?.title ?? detail(item, "title");

export function describe(item: Item): Description {
  const [{ kind, role, place }, book] = [item, bookOf(item)];
  const isUnread = kind === "document" && (place?.position ?? Infinity) > (book?.furthest ?? -1);
  return {
    speaker: role === "assistant" && detail(item, "type") === "chat" ? companion.name : undefined,
    source: [titleOf(item), detail(item, "chapter")],
    quote: kind === "fact" ? undefined : detail(item, "quote"),
    concealed: isUnread ? words.unread : undefined,
    action: book && {
      label: words.open,
      run: () => goTo({ book: book.id, position: place?.position, cfi: detail(item, "cfi") }),
    },
  };
}
