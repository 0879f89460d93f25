// Writes or edits one note. Its words are a draft until they are stored, or the reader cancels.
import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useBusy } from "../app/busy.ts";
import { messageOf } from "../app/report.ts";
import { companion as words } from "../languages/words.ts";
import { type Draft, draftOf, dropDraft, keepDraft } from "./drafts.ts";

interface Props {
  /** The note as it is before any typing. */
  initial: Draft;
  save: (note: Draft) => Promise<void>;
  close: () => void;
  /** It was just asked for, and is not a draft from earlier. */
  takesFocus: boolean;
}

export function NoteForm({ initial, save, close, takesFocus }: Props) {
  const isEmptied = useSignal(false);
  const draft = draftOf(initial);
  const text = draft?.text ?? (isEmptied.value ? "" : initial.text);
  const { run } = useBusy();
  const failure = useSignal("");
  const input = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => void (takesFocus && input.current?.focus()), [takesFocus]);

  function discard() {
    dropDraft(initial);
    close();
  }

  function submit(event: Event) {
    event.preventDefault();
    if (!text.trim()) return;
    const fail = (error: unknown) => (failure.value = words.failed(messageOf(error)));
    run(() => save({ ...initial, text: text.trim() }).then(discard, fail));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
    if (event.key !== "Escape") return;
    // With words in it, the form stays in the list of marks, and Escape is left to the panel.
    if (!draft) event.stopPropagation();
    close();
  }

  return (
    <form class="note-form" onSubmit={submit} onKeyDown={onKeyDown}>
      {initial.passage && (
        <blockquote class="excerpt" dir="auto">
          {initial.passage.text}
        </blockquote>
      )}
      <textarea
        ref={input}
        class="field"
        rows={3}
        dir="auto"
        aria-label={words.yourNote}
        placeholder={words.yourNote}
        value={text}
        onInput={({ currentTarget: { value } }) => {
          isEmptied.value = value === "";
          keepDraft({ ...initial, text: value });
        }}
      />
      {failure.value && <p role="alert">{failure.value}</p>}
      <div>
        <button type="button" class="button quiet" onClick={discard}>
          {words.cancel}
        </button>
        <button class="button primary" disabled={!text.trim()}>
          {words.saveNote}
        </button>
      </div>
    </form>
  );
}
