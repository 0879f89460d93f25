// How a record is named. Metadata may come from an imported file, so its types are checked.
import type { Item } from "purrsist";
import { books } from "../app/state.ts";
import { remembered as words } from "../languages/words.ts";

export function typeOf({ kind, role, metadata }: Item): keyof typeof words.types {
  if (kind === "fact") return "fact";
  if (kind === "document") return "passage";
  if (metadata.type === "highlight" || metadata.type === "note") return metadata.type;
  return role === "assistant" ? "replied" : "said";
}

export function field({ metadata }: Item, name: "title" | "chapter" | "quote" | "cfi"): string | undefined {
  const value = metadata[name];
  return typeof value === "string" && value ? value : undefined;
}

export const bookOf = ({ place }: Item) => books.value.find(({ id }) => id === place?.document);

export const titleOf = (item: Item) => bookOf(item)?.title ?? field(item, "title");

export const hasEnded = ({ validTo }: Item) => validTo !== undefined && Date.parse(validTo) <= Date.now();
