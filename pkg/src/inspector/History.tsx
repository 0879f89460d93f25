// The changes of a record, the latest first, each with its undo.

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { HistoryEntry, Item } from "../generated/types.js";
import { askToReplace, canBeReplaced } from "./Editor.js";
import { hasEnded, Problem } from "./parts.js";
import { useAction } from "./reads.js";
import { useScreen } from "./screen.js";

export function History({ item, entries }: { item: Item; entries: HistoryEntry[] }): JSX.Element | null {
  const screen = useScreen();
  const words = screen.words.record;
  const { run, error } = useAction();
  const heading = useRef<HTMLHeadingElement>(null);
  if (entries.length === 0) return null;
  const nameOf = ({ action, before }: HistoryEntry) => {
    const onlyPin = action === "edit" && before?.text === undefined && before?.immutable !== undefined;
    return words.actions[onlyPin ? (before.immutable ? "unpin" : "pin") : action];
  };
  // With the id, bringing an old fact back keeps the one that replaced it.
  const undo = (change: number) =>
    run(async (memory) => {
      await memory.revert({ change, id: item.id });
      // The button is about to go.
      heading.current?.focus();
    });
  return (
    <section>
      <h3 ref={heading} tabIndex={-1}>
        {words.history}
      </h3>
      <ol class="memory-rows">
        {entries.toReversed().map((entry, index) => (
          <li key={entries.length - index}>
            <div>
              {entry.reverted ? <s>{nameOf(entry)}</s> : nameOf(entry)}{" "}
              <span class="memory-aside">
                {words.by(words.actors[entry.by], screen.speech.day(entry.at), entry.reverted)}
              </span>
              {entry.before?.text && (
                <p class="memory-aside">
                  {words.was} <q dir="auto">{entry.before.text}</q>
                </p>
              )}
            </div>
            {/* Taking a record away is what Forget is for, and that asks first. */}
            {entry.change !== undefined && entry.action !== "add" && !entry.reverted && (
              <button
                type="button"
                class="button quiet"
                aria-label={words.undoThis(nameOf(entry))}
                onClick={() => undo(entry.change!)}
              >
                {words.undo}
              </button>
            )}
          </li>
        ))}
      </ol>
      {entries.some(({ before }) => before?.text) && canBeReplaced(item) && !hasEnded(item) && (
        <button type="button" class="button danger" onClick={() => askToReplace(screen, item, item.text)}>
          {words.eraseOld}
        </button>
      )}
      <Problem error={error} />
    </section>
  );
}
