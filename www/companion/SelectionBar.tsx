// What can be done with a selected passage: highlight it, note it or ask about it.
import { useSignal } from "@preact/signals";
import { clearSelection, companionOpen, notify, reading, selection } from "../app/state.ts";
import { companion as words } from "../languages/words.ts";
import { talkOf } from "./asking.ts";
import { tab } from "./conversation.ts";
import { type Draft, draftOf } from "./drafts.ts";
import { addNote, highlight, newNote } from "./marks.ts";
import { NoteForm } from "./NoteForm.tsx";
import { report } from "./report.ts";
import "./marks.css";

export function SelectionBar() {
  // A copy, because the selection itself is lost when the form takes the focus.
  const noting = useSignal<Draft | undefined>(undefined);

  const note = noting.value;
  if (note) {
    const close = () => {
      noting.value = undefined;
      if (draftOf(note)) notify(words.draftKept, { label: words.resume, run: () => (noting.value = note) });
    };
    return (
      <div class="selection-bar selection-note" role="dialog" aria-label={words.note}>
        <NoteForm initial={note} save={addNote} close={close} takesFocus />
      </div>
    );
  }

  const page = reading.value;
  const passage = selection.value;
  if (!page || !passage) return null;

  const action = (label: string, run: () => unknown) => (
    <button
      class="button quiet"
      onClick={() => {
        run();
        clearSelection();
      }}
    >
      {label}
    </button>
  );

  return (
    <div
      class="selection-bar"
      role="group"
      aria-label={words.selected}
      // Pressing a button must not drop the selection before the click lands.
      onMouseDown={(event) => event.preventDefault()}
      onKeyDown={(event) => event.key === "Escape" && clearSelection()}
    >
      {action(words.highlight, () => highlight(page, passage).catch(report))}
      {action(words.note, () => (noting.value = newNote(page, passage)))}
      {action(words.ask, () => {
        talkOf(page).attached.value = { ...passage, pageStart: page.start };
        tab.value = "chat";
        companionOpen.value = true;
      })}
    </div>
  );
}
