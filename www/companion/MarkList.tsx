// This book's highlights and notes, in reading order, after any notes that are not saved yet.
import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Item } from "purrsist";
import { type Reading, soughtMark } from "../app/state.ts";
import { Cat } from "../cat/Cat.tsx";
import { companion as words } from "../languages/words.ts";
import { type Draft, draftOf, drafts } from "./drafts.ts";
import { addNote, bookMarks, editNote, newNote, removeMark } from "./marks.ts";
import { NoteForm } from "./NoteForm.tsx";
import { detail, sortOf } from "./records.ts";
import { report } from "./report.ts";
import { Source } from "./Source.tsx";
import "./marks.css";

export function MarkList({ page }: { page: Reading }) {
  const book = page.book.id;
  /** The note that is being written, which stays open even with no words in it. */
  const writing = useSignal<Draft | undefined>(undefined);
  const adder = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    const element = document.getElementById(`mark-${soughtMark.value}`);
    element?.scrollIntoView({ block: "center" });
    element?.focus({ preventScroll: true });
    soughtMark.value = undefined;
  }, [soughtMark.value]);

  /** The control that had the focus is about to go. */
  function settle() {
    writing.value = undefined;
    adder.current?.focus({ preventScroll: true });
  }

  const form = (initial: Draft, save: (note: Draft) => Promise<void>) => (
    <div key={initial.name} onFocusIn={() => (writing.value = initial)}>
      <NoteForm initial={initial} save={save} close={settle} takesFocus={writing.value?.name === initial.name} />
    </div>
  );

  function row(mark: Item) {
    const [id, edit] = [`mark-${mark.id}`, { book, name: `edit ${mark.id}`, text: mark.text }];
    if (writing.value?.name === edit.name || draftOf(edit)) return form(edit, ({ text }) => editNote(mark.id, text));
    return (
      <>
        <Source item={mark} about={detail(mark, "quote")} id={id} />
        <div class="mark-actions">
          {sortOf(mark) === "note" && (
            <button aria-describedby={id} onClick={() => (writing.value = edit)}>
              {words.edit}
            </button>
          )}
          <button aria-describedby={id} onClick={() => removeMark(mark).then(settle, report)}>
            {words.remove}
          </button>
        </div>
      </>
    );
  }

  const begun = [...drafts.value, writing.value ?? []].flat();
  const unsaved = begun.filter((draft) => draft.book === book && draft.name.startsWith("note "));
  const byName = new Map(unsaved.map((draft) => [draft.name, { ...draft, text: "" }]));
  return (
    <div class="marks">
      <button ref={adder} class="button" onClick={() => (writing.value = newNote(page))}>
        {words.notePage}
      </button>
      {[...byName.keys()].toSorted().map((name) => form(byName.get(name)!, addNote))}
      {bookMarks.value.length === 0 ? (
        <div class="companion-empty">
          <Cat mood="sleepy" size={88} />
          <h3>{words.noMarks}</h3>
          <p>{words.noMarksHint}</p>
        </div>
      ) : (
        <ul aria-label={words.marks}>
          {bookMarks.value.map((mark) => (
            <li key={mark.id}>{row(mark)}</li>
          ))}
        </ul>
      )}
    </div>
  );
}
