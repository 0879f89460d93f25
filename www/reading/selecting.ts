// Keeps the `selection` signal and the selection in the book's frames in step, and selects sentences by key.
import { selection } from "../app/state.ts";
import { positionOf } from "../books/book.ts";
import type { BookView, Frame } from "./book-view.ts";

/** A drag changes the selection many times. It is announced when it rests. */
const REST_MS = 150;

export function selectedRange({ doc }: Frame): Range | undefined {
  const selected = doc.getSelection();
  return selected?.rangeCount && !selected.isCollapsed ? selected.getRangeAt(0) : undefined;
}

function announce(view: BookView, frame: Frame): void {
  const range = selectedRange(frame);
  const [start, end] = range ? frame.text.offsetsOf(range) : [0, 0];
  const text = frame.text.quote(start, end);
  if (range && text) {
    const cfi = view.cfiOf(frame, range);
    if (cfi !== selection.peek()?.cfi) selection.value = { text, cfi, position: positionOf(frame.index, end) };
  } else if (frame.doc.hasFocus()) {
    // Phones drop the frame's selection when a note's field takes the focus. The passage is still wanted then.
    selection.value = undefined;
  }
}

export function watchSelection(view: BookView, frame: Frame): void {
  let timer: ReturnType<typeof setTimeout>;
  frame.doc.addEventListener("selectionchange", () => {
    clearTimeout(timer);
    timer = setTimeout(() => frame.doc.defaultView && announce(view, frame), REST_MS);
  });
}

export function deselect(view: BookView): void {
  for (const frame of view.frames) if (selectedRange(frame)) frame.doc.getSelection()?.removeAllRanges();
}

/** Selects the page's next sentence, or adds it to the selection. Browsers have no key that starts a selection. */
export function selectSentence(view: BookView, extend: boolean): void {
  if (!view.page) return;
  const { frame, start, end } = view.page;
  const current = selectedRange(frame);
  const [from, to] = current ? frame.text.offsetsOf(current) : [start, start];
  const sentences = [
    ...new Intl.Segmenter(undefined, { granularity: "sentence" }).segment(frame.text.text.slice(start, end)),
  ]
    .filter(({ segment }) => segment.trim())
    .map(({ index, segment }) => ({ start: start + index, end: start + index + segment.trimEnd().length }));
  const next = sentences.find((sentence) => sentence.end > to) ?? (extend ? undefined : sentences[0]);
  const range = next && frame.text.rangeOf(extend && current ? from : next.start, next.end);
  if (!range) return;
  frame.doc.getSelection()?.removeAllRanges();
  frame.doc.getSelection()?.addRange(range);
  announce(view, frame);
}
