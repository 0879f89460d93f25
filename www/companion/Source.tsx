// One memory as a button that goes to where it was made.
import type { Item } from "purrsist";
import { reading } from "../app/state.ts";
import { companion as words } from "../languages/words.ts";
import { clip, detail, sortOf } from "./records.ts";
import { report } from "./report.ts";
import { visit } from "./visit.ts";

export function Source({ item, about, id }: { item: Item; about?: string; id?: string }) {
  const sort = sortOf(item);
  const here = item.place?.document === reading.value?.book.id;
  const caption = [words.sorts[sort], detail(item, here ? "chapter" : "title")].filter(Boolean).join(" · ");
  return (
    <button id={id} class={`source source-${sort}`} onClick={() => visit(item).catch(report)}>
      <small>{caption}</small>
      {about && (
        <span class="excerpt" dir="auto">
          {about}
        </span>
      )}
      <span class="source-text" dir="auto">
        <span>{clip(item.text, 1200)}</span>
      </span>
    </button>
  );
}
