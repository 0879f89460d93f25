// An open book: its pages, the controls around them, and the companion beside them.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../app/Icon.tsx";
import { books, hrefOf } from "../app/state.ts";
import { shelfLoaded } from "../books/shelf.ts";
import { Cat } from "../cat/Cat.tsx";
import { Companion } from "../companion/Companion.tsx";
import { SelectionBar } from "../companion/SelectionBar.tsx";
import { reading as words } from "../languages/words.ts";
import { ModelOffer } from "../model/ModelOffer.tsx";
import { Appearance } from "./Appearance.tsx";
import { Contents } from "./Contents.tsx";
import { IndexProgress } from "./IndexProgress.tsx";
import { onKey } from "./input.ts";
import "./reading.css";
import { Visit } from "./visit.ts";

const LIBRARY = hrefOf({ name: "library" });

function Problem({ message }: { message: string }) {
  return (
    <main class="screen reader-problem">
      <Cat mood="puzzled" size={128} />
      <h1>{words.cannotOpen}</h1>
      <p role="alert">{message}</p>
      <a class="button primary" href={LIBRARY}>
        {words.toLibrary}
      </a>
    </main>
  );
}

function Turn({ visit, side, forward }: { visit: Visit; side: "left" | "right"; forward: boolean }) {
  return (
    <button
      class={`button quiet reader-turn reader-turn-${side}`}
      aria-label={forward ? words.next : words.previous}
      onClick={() => visit.commands.turnToward(side)}
    >
      <Icon name={side} />
    </button>
  );
}

/** A book is opened anew when its text is to be read in another way. */
export function ReadingScreen({ id }: { id: string }) {
  const { encoding, layout } = books.value.find((book) => book.id === id) ?? {};
  return shelfLoaded.value ? <OpenBook key={`${encoding} ${layout}`} id={id} /> : null;
}

function OpenBook({ id }: { id: string }) {
  const [visit] = useState(() => new Visit());
  const host = useRef<HTMLDivElement>(null);
  const [book, page, panel] = [visit.book.value, visit.page.value, visit.panel.value];

  useLayoutEffect(() => {
    const pages = host.current!;
    // Keys typed to the companion, or in a dialog, are theirs.
    const keydown = (event: KeyboardEvent) => {
      const target = event.target as Element;
      const ours =
        target === document.body ||
        target.closest(".reader-bar, .reader-stage, .model-offer, .companion-perch, .toasts");
      if (ours) onKey(event, visit.commands);
    };
    addEventListener("keydown", keydown);
    visit.start(id, pages);
    pages.focus();
    return () => {
      removeEventListener("keydown", keydown);
      visit.leave();
    };
  }, []);

  useEffect(() => {
    if (book) document.title = book.title;
  }, [book]);

  if (visit.problem.value) return <Problem message={visit.problem.value} />;
  const closePanel = () => (visit.panel.value = undefined);
  const rightToLeft = visit.view?.rightToLeft ?? false;
  const percent = Math.floor((page?.fraction ?? 0) * 100);
  return (
    <div class="reader">
      <main class="reader-book">
        <div class="reader-bar">
          <a class="button quiet" href={LIBRARY}>
            <Icon name="left" />
            <span class="reader-bar-label">{words.library}</span>
          </a>
          <h1 lang={book?.language} dir="auto">
            {book?.title ?? words.opening}
          </h1>
          <div>
            <button
              class="button quiet"
              aria-label={words.contents}
              title={words.contents}
              onClick={visit.commands.contents}
            >
              <Icon name="contents" />
            </button>
            <button
              class="button quiet"
              aria-label={words.appearance}
              title={words.appearance}
              onClick={() => (visit.panel.value = "appearance")}
            >
              <Icon name="type" />
            </button>
          </div>
        </div>
        <ModelOffer />
        <div class="reader-stage">
          <Turn visit={visit} side="left" forward={rightToLeft} />
          <Turn visit={visit} side="right" forward={!rightToLeft} />
          <div class="reader-pages" ref={host} tabIndex={-1} aria-busy={!page} />
        </div>
        {page && <SelectionBar />}
        <div class="reader-foot">
          {page && (
            <>
              <span class="reader-chapter" lang={book?.language} dir="auto">
                {page.chapter?.label}
              </span>
              <span class="reader-percent" role="progressbar" aria-label={words.read} aria-valuenow={percent}>
                {words.percent(percent)}
              </span>
              <IndexProgress stored={visit.indexed} />
            </>
          )}
        </div>
        <div class="reader-ribbon" dir={rightToLeft ? "rtl" : "ltr"} style={{ "--read": page?.fraction ?? 0 }} />
      </main>
      {page && <Companion />}
      {page && panel === "contents" && (
        <Contents
          chapters={visit.view?.contents ?? []}
          current={page.chapter}
          language={book?.language}
          onChoose={(target) => visit.show(target, "jump")}
          onClose={closePanel}
        />
      )}
      {panel === "appearance" && <Appearance book={book} onClose={closePanel} />}
    </div>
  );
}
