// Where the reader writes to the cat.
import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Reading } from "../app/state.ts";
import { companion as words } from "../languages/words.ts";
import { ask, talkOf } from "./asking.ts";
import { CloseButton } from "./CloseButton.tsx";
import { draftOf, keepDraft } from "./drafts.ts";
import { report } from "./report.ts";

export const COMPOSER_ID = "companion-message";

/** In an input method, Enter picks characters. Safari has ended the composition by then, and only its key code tells. */
const sends = ({ key, shiftKey, isComposing, keyCode }: KeyboardEvent) =>
  key === "Enter" && !shiftKey && !isComposing && keyCode !== 229;

export function Composer({ page }: { page: Reading }) {
  const input = useRef<HTMLTextAreaElement>(null);
  const announcement = useSignal("");
  const { reply, attached } = talkOf(page);
  const named = { book: page.book.id, name: "message" };
  const typed = () => draftOf(named)?.text ?? "";
  const quote = attached.value;
  useLayoutEffect(() => {
    if (quote) input.current?.focus();
  }, [quote]);

  function submit(event: Event) {
    event.preventDefault();
    const written = typed();
    if (reply.value || !written.trim()) return;
    announcement.value = words.thinking;
    ask(written.trim(), page, () => keepDraft({ ...named, text: typed().replace(written, "") })).then(
      (text) => (announcement.value = text),
      report,
    );
  }

  return (
    <form class="composer" onSubmit={submit}>
      {quote && (
        <div class="composer-quote">
          <blockquote id="companion-quote" class="excerpt" dir="auto">
            {quote.text}
          </blockquote>
          <CloseButton
            label={words.dropQuote}
            onClick={() => {
              attached.value = undefined;
              input.current?.focus();
            }}
          />
        </div>
      )}
      <textarea
        ref={input}
        id={COMPOSER_ID}
        class="field"
        rows={1}
        dir="auto"
        enterkeyhint="send"
        aria-label={words.message}
        aria-describedby={quote && "companion-quote"}
        placeholder={quote ? words.placeholderQuote : words.placeholder}
        value={typed()}
        onInput={(event) => keepDraft({ ...named, text: event.currentTarget.value })}
        onKeyDown={(event) => sends(event) && submit(event)}
      />
      {/* One button for both, so that it keeps the focus. A double click sends, and must not then stop. */}
      <button
        type="button"
        class={`button ${reply.value ? "" : "primary"}`}
        onClick={(event) => event.detail < 2 && (reply.value ? reply.value.stop() : submit(event))}
      >
        {reply.value ? words.stop : words.send}
      </button>
      <span class="visually-hidden" role="status">
        {announcement.value}
      </span>
    </form>
  );
}
