// One record in full, with all that a reader can do to it: edit, pin, end, undo and forget.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { HistoryEntry, Item, Memory } from "purrsist";
import { Dialog } from "../app/Dialog.tsx";
import { goTo, notify } from "../app/state.ts";
import { dayOf } from "../languages/format.ts";
import { remembered as words } from "../languages/words.ts";
import { bookOf, field, hasEnded, typeOf } from "./describe.ts";
import { ConfirmForgetting, Origin, Problem, RecordLink, Waiting } from "./parts.tsx";
import { itemsOf, useAction, useRead } from "./reads.ts";

async function readRecord(memory: Memory, id: string) {
  const item = await memory.get(id);
  if (!item) return null;
  const [history, sources, successors] = await Promise.all([
    item.kind === "document" ? [] : memory.history(id),
    itemsOf(memory, item.sources ?? []),
    itemsOf(memory, [item.supersededBy]),
  ]);
  return { item, history, sources, successors };
}

const isUnread = (item: Item) =>
  item.kind === "document" && (item.place?.position ?? Infinity) > (bookOf(item)?.furthest ?? -1);

export function RecordDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const { data, error } = useRead((memory) => readRecord(memory, id), [id]);
  const title = data ? words.types[typeOf(data.item)] : data === null ? words.record.gone : words.loading;
  return (
    <Dialog class="memory-dialog" title={title} onClose={onClose}>
      {data === undefined && <Waiting error={error} />}
      {data === null && <p>{words.record.goneHint}</p>}
      {data && isUnread(data.item) && <p>{words.record.unread}</p>}
      {data && !isUnread(data.item) && (
        <>
          <Origin item={data.item} />
          <Controls item={data.item} onForgotten={onClose} />
          <Related title={words.facts.replacedBy} items={data.successors} />
          <Related title={words.facts.from} items={data.sources} />
          <History item={data.item} entries={data.history} />
        </>
      )}
    </Dialog>
  );
}

function Controls({ item, onForgotten }: { item: Item; onForgotten: () => void }) {
  const [mode, setMode] = useState<"show" | "edit" | "forget">("show");
  const { run, error } = useAction();
  const editButton = useRef<HTMLButtonElement>(null);
  const wasEditing = useRef(false);
  useLayoutEffect(() => {
    if (wasEditing.current) editButton.current?.focus();
    wasEditing.current = mode === "edit";
  }, [mode]);

  const { id, immutable, place } = item;
  const [type, book, quote] = [typeOf(item), bookOf(item), field(item, "quote")];
  const isLiveFact = type === "fact" && !hasEnded(item);
  if (mode === "edit") return <Editor item={item} onDone={() => setMode("show")} />;
  return (
    <>
      {quote && type !== "fact" && <blockquote dir="auto">{quote}</blockquote>}
      <p class={`memory-text memory-${type}`} dir="auto">
        <span>{item.text}</span>
      </p>
      <div class="memory-actions">
        {book && (
          <button
            type="button"
            class="button"
            onClick={() => goTo({ book: book.id, position: place?.position, cfi: field(item, "cfi") })}
          >
            {words.record.open}
          </button>
        )}
        {/* A highlight's words are the book's. */}
        {type !== "highlight" && type !== "passage" && (
          <button ref={editButton} type="button" class="button" onClick={() => setMode("edit")}>
            {words.record.edit}
          </button>
        )}
        {isLiveFact && (
          <>
            <button
              type="button"
              class="button"
              onClick={() => run((memory) => memory.update(id, { immutable: !immutable }))}
            >
              {immutable ? words.record.unpin : words.record.pin}
            </button>
            <button type="button" class="button" onClick={() => run((memory) => memory.retire(id))}>
              {words.record.retire}
            </button>
          </>
        )}
        {type !== "passage" && (
          <button type="button" class="button danger" onClick={() => setMode("forget")}>
            {words.record.forget}
          </button>
        )}
      </div>
      {isLiveFact && <p class="memory-aside">{words.record.pinHint}</p>}
      <Problem error={error} />
      {mode === "forget" && <Forget item={item} onForgotten={onForgotten} onClose={() => setMode("show")} />}
    </>
  );
}

function Editor({ item, onDone }: { item: Item; onDone: () => void }) {
  const [text, setText] = useState(item.text);
  const { run, error } = useAction();
  const input = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  const submit = (event: Event) => {
    event.preventDefault();
    if (text === item.text) onDone();
    else void run((memory) => memory.update(item.id, { text }).then(onDone));
  };
  return (
    <form onSubmit={submit}>
      <textarea
        ref={input}
        class="field"
        rows={4}
        dir="auto"
        aria-label={words.record.text}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {item.role === "user" && <p class="memory-aside">{words.record.editHint}</p>}
      <Problem error={error} />
      <div class="memory-actions">
        <button class="button primary" disabled={!text.trim()}>
          {words.record.save}
        </button>
        <button type="button" class="button" onClick={onDone}>
          {words.cancel}
        </button>
      </div>
    </form>
  );
}

function Forget({ item, onForgotten, onClose }: { item: Item; onForgotten: () => void; onClose: () => void }) {
  const [sources, setSources] = useState(false);
  const erase = async (memory: Memory) => {
    await memory.delete(item.id, { sources });
    onForgotten();
    notify(words.record.forgotten);
  };
  const warning = item.kind === "fact" ? words.record.forgetFact : words.record.forgetMessage;
  return (
    <ConfirmForgetting title={words.record.forgetTitle} warning={warning} erase={erase} onClose={onClose}>
      {item.sources?.length ? (
        <label class="memory-check">
          <input type="checkbox" checked={sources} onChange={(event) => setSources(event.currentTarget.checked)} />
          {words.record.withSources}
        </label>
      ) : null}
    </ConfirmForgetting>
  );
}

function Related({ title, items }: { title: string; items: Item[] }) {
  if (items.length === 0) return null;
  return (
    <section>
      <h3>{title}</h3>
      <ul class="memory-list">
        {items.map((item) => (
          <li key={item.id} class="card">
            <Origin item={item} />
            <RecordLink item={item} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function nameOf({ action, before }: HistoryEntry): string {
  const onlyPin = action === "edit" && before?.text === undefined && before?.immutable !== undefined;
  return words.record.actions[onlyPin ? (before.immutable ? "unpin" : "pin") : action];
}

function History({ item, entries }: { item: Item; entries: HistoryEntry[] }) {
  const { run, error } = useAction();
  const heading = useRef<HTMLHeadingElement>(null);
  if (entries.length === 0) return null;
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
        {words.record.history}
      </h3>
      <ol class="memory-history">
        {entries.toReversed().map((entry, index) => (
          <li key={entries.length - index}>
            <div>
              {entry.reverted ? <s>{nameOf(entry)}</s> : nameOf(entry)}{" "}
              <span class="memory-aside">
                {words.record.by(words.record.actors[entry.by], dayOf(entry.at), !!entry.reverted)}
              </span>
              {entry.before?.text && (
                <p class="memory-aside">
                  {words.record.was} <q dir="auto">{entry.before.text}</q>
                </p>
              )}
            </div>
            {/* Taking a record away is what Forget is for, and that asks first. */}
            {entry.change !== undefined && entry.action !== "add" && !entry.reverted && (
              <button
                type="button"
                class="button quiet"
                aria-label={words.record.undoThis(nameOf(entry))}
                onClick={() => undo(entry.change!)}
              >
                {words.record.undo}
              </button>
            )}
          </li>
        ))}
      </ol>
      <Problem error={error} />
    </section>
  );
}
