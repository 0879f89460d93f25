// This book's highlights and notes, in reading order.
import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import type { Reading } from "../app/state.ts";
import { Cat } from "../cat/Cat.tsx";
import { companion as words } from "../languages/words.ts";
import { addNote, bookMarks, editNote, removeMark } from "./marks.ts";
import { NoteForm } from "./NoteForm.tsx";
import { detail, sortOf } from "./records.ts";
import { report } from "./report.ts";
import { Source } from "./Source.tsx";
import "./marks.css";

export function MarkList({ page }: { page: Reading }) {
  /** A note's id, or "page" for a new one. */
  const editing = useSignal<string | undefined>(undefined);
  const adder = useRef<HTMLButtonElement>(null);

  /** The control that had the focus is about to go. */
  function settle() {
    editing.value = undefined;
    adder.current?.focus({ preventScroll: true });
  }

  return (
    <div class="marks">
      <button ref={adder} class="button" onClick={() => (editing.value = "page")}>
        {words.notePage}
      </button>
      {editing.value === "page" && <NoteForm save={(text) => addNote(page, text)} close={settle} />}
      {bookMarks.value.length === 0 ? (
        <div class="companion-empty">
          <Cat mood="sleepy" size={88} />
          <h3>{words.noMarks}</h3>
          <p>{words.noMarksHint}</p>
        </div>
      ) : (
        <ul aria-label={words.marks}>
          {bookMarks.value.map((mark) => (
            <li key={mark.id}>
              {editing.value === mark.id ? (
                <NoteForm initial={mark.text} save={(text) => editNote(mark.id, text)} close={settle} />
              ) : (
                <>
                  <Source item={mark} about={detail(mark, "quote")} id={`mark-${mark.id}`} />
                  <div class="mark-actions">
                    {sortOf(mark) === "note" && (
                      <button aria-describedby={`mark-${mark.id}`} onClick={() => (editing.value = mark.id)}>
                        {words.edit}
                      </button>
                    )}
                    <button aria-describedby={`mark-${mark.id}`} onClick={() => removeMark(mark).then(settle, report)}>
                      {words.remove}
                    </button>
                  </div>
                </>
              )}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
