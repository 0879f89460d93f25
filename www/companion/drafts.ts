// Words that are not in the memory yet: a message or a note being typed, and a reply on its way. They are kept in
// localStorage, which is written at once, so that closing the page loses none.
import { signal } from "@preact/signals";
import type { AddOptions } from "purrsist";
import type { Selection } from "../app/state.ts";

export interface Draft {
  book: string;
  /** One of "message", "reply", "note CFI" for a new note, and "edit ID" for a stored one. */
  name: string;
  text: string;
  /** Of a note. */
  passage?: Selection;
  /** Of a reply: its own id, and that of the message that it answers. */
  ids?: { reply: string; question: string };
  /** How a note or a reply is to be stored. */
  where?: AddOptions;
}

export type DraftName = Pick<Draft, "book" | "name">;

const PREFIX = "inglenook.draft.";

export const drafts = signal(load());

function load(): Draft[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.toSorted().map((key) => JSON.parse(localStorage.getItem(key)!) as Draft);
  } catch {
    return [];
  }
}

const isNamed = (draft: Draft, { book, name }: DraftName) => draft.book === book && draft.name === name;

export const draftOf = (named: DraftName) => drafts.value.find((draft) => isNamed(draft, named));

function change(named: DraftName, draft: Draft | undefined): void {
  drafts.value = [...drafts.peek().filter((other) => !isNamed(other, named)), ...(draft ? [draft] : [])];
  const key = `${PREFIX}${named.book}.${named.name}`;
  try {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
  } catch {
    // Where storage is refused, a draft lasts for the visit.
  }
}

export const keepDraft = (draft: Draft) => change(draft, draft.text ? draft : undefined);

export const dropDraft = (named: DraftName) => change(named, undefined);

export function dropDrafts(book: string): void {
  for (const draft of drafts.peek()) if (draft.book === book) dropDraft(draft);
}

addEventListener("storage", ({ key }) => {
  if (key === null || key.startsWith(PREFIX)) drafts.value = load();
});
