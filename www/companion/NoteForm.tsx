// Writes or edits one note. The words stay in the form until they are stored.
import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "../app/report.ts";
import { companion as words } from "../languages/words.ts";

interface Props {
  initial?: string;
  save: (text: string) => Promise<void>;
  close: () => void;
}

export function NoteForm({ initial = "", save, close }: Props) {
  const text = useSignal(initial);
  const saving = useSignal(false);
  const failure = useSignal("");
  const input = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);

  function submit(event: Event) {
    event.preventDefault();
    if (saving.value || !text.value.trim()) return;
    saving.value = true;
    save(text.value.trim())
      .then(close, (error) => (failure.value = words.failed(messageOf(error))))
      .finally(() => (saving.value = false));
  }

  function onKeyDown(event: KeyboardEvent) {
    event.stopPropagation();
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
  }

  return (
    <form class="note-form" onSubmit={submit} onKeyDown={onKeyDown}>
      <textarea
        ref={input}
        class="field"
        rows={3}
        dir="auto"
        aria-label={words.yourNote}
        placeholder={words.yourNote}
        value={text.value}
        onInput={(event) => (text.value = event.currentTarget.value)}
      />
      {failure.value && <p role="alert">{failure.value}</p>}
      <div>
        <button type="button" class="button quiet" onClick={close}>
          {words.cancel}
        </button>
        <button class="button primary" disabled={!text.value.trim()}>
          {words.saveNote}
        </button>
      </div>
    </form>
  );
}
