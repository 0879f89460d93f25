// What can be done with a selected passage: highlight it, note it or ask about it.
import { useSignal } from "@preact/signals";
import { clearSelection, companionOpen, type Reading, reading, type Selection, selection } from "../app/state.ts";
import { companion as words } from "../languages/words.ts";
import { attached, tab } from "./conversation.ts";
import { addNote, highlight } from "./marks.ts";
import { NoteForm } from "./NoteForm.tsx";
import { startOf } from "./records.ts";
import { report } from "./report.ts";
import "./marks.css";

export function SelectionBar() {
  // A copy, because the selection itself is lost when the form takes the focus.
  const noting = useSignal<{ page: Reading; passage: Selection } | undefined>(undefined);

  if (noting.value) {
    const { page, passage } = noting.value;
    return (
      <div class="selection-bar selection-note" role="dialog" aria-label={words.note}>
        <blockquote class="excerpt" dir="auto">
          {passage.text}
        </blockquote>
        <NoteForm save={(text) => addNote(page, text, passage)} close={() => (noting.value = undefined)} />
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
      {action(words.note, () => (noting.value = { page, passage }))}
      {action(words.ask, () => {
        attached.value = { ...passage, pageStart: startOf(page) };
        tab.value = "chat";
        companionOpen.value = true;
      })}
    </div>
  );
}
