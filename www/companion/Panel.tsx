// The open companion: beside the page on a wide screen, a sheet over it on a narrow one.
import { useLayoutEffect } from "preact/hooks";
import type { ComponentChildren } from "preact";
import { companionOpen, type Reading } from "../app/state.ts";
import { Cat } from "../cat/Cat.tsx";
import { companion as words } from "../languages/words.ts";
import { talkOf } from "./asking.ts";
import { ChatLog } from "./ChatLog.tsx";
import { CloseButton } from "./CloseButton.tsx";
import { Composer, COMPOSER_ID } from "./Composer.tsx";
import { tab } from "./conversation.ts";
import { MarkList } from "./MarkList.tsx";
import { bookMarks } from "./marks.ts";

const TABS = ["chat", "marks"] as const;

const close = () => (companionOpen.value = false);
const focus = (id: string) => document.getElementById(id)?.focus({ preventScroll: true });

function onKeyDown(event: KeyboardEvent) {
  // Arrows and the space bar scroll and type here. They must not turn the page.
  event.stopPropagation();
  if (event.key === "Escape" && !event.isComposing) close();
}

function onTabKey({ key }: KeyboardEvent) {
  if (key !== "ArrowLeft" && key !== "ArrowRight") return;
  tab.value = tab.value === "chat" ? "marks" : "chat";
  focus(`companion-${tab.value}`);
}

/** `children` is what the cat has to say unasked. */
export function Panel({ page, children }: { page: Reading; children: ComponentChildren }) {
  const { reply, trouble } = talkOf(page);
  useLayoutEffect(() => {
    // On a touch screen, focusing the field would raise the keyboard over the chat.
    const types = tab.value === "chat" && !matchMedia("(pointer: coarse)").matches;
    if (document.activeElement?.id !== COMPOSER_ID) focus(types ? COMPOSER_ID : `companion-${tab.value}`);
  }, []);

  return (
    <aside class="companion" aria-label={words.name} onKeyDown={onKeyDown}>
      <div class="companion-head">
        <Cat mood={reply.value ? "thinking" : trouble.value ? "puzzled" : "idle"} size={46} />
        <div>
          <h2>{words.name}</h2>
          <small>{words.knows}</small>
        </div>
        <CloseButton label={words.close} onClick={close} />
      </div>
      <div class="companion-tabs" role="tablist" aria-label={words.name} onKeyDown={onTabKey}>
        {TABS.map((name) => (
          <button
            key={name}
            id={`companion-${name}`}
            role="tab"
            aria-selected={tab.value === name}
            aria-controls="companion-body"
            tabIndex={tab.value === name ? 0 : -1}
            onClick={() => (tab.value = name)}
          >
            {words[name]}
            {name === "marks" && bookMarks.value.length > 0 && <small> {bookMarks.value.length}</small>}
          </button>
        ))}
      </div>
      <div id="companion-body" class="companion-body" role="tabpanel" aria-labelledby={`companion-${tab.value}`}>
        {tab.value === "marks" ? (
          <MarkList page={page} />
        ) : (
          <>
            <ChatLog key={page.book.id} page={page} />
            {children}
            <Composer page={page} />
          </>
        )}
      </div>
    </aside>
  );
}
