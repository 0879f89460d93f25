// One record in full, with all that a user can do to it: edit, pin, end, undo and forget.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Item } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { Editor } from "./Editor.js";
import { History } from "./History.js";
import { Dialog, hasEnded, Origin, Problem, Records, typeOf, useName, Waiting } from "./parts.js";
import { itemsOf, useAction, useDraft, useRead } from "./reads.js";
import { type Screen, useScreen } from "./screen.js";

async function readRecord(screen: Screen, memory: Memory, id: string) {
  const item = await memory.get(id);
  if (!item || !screen.shows(item)) return null;
  const [history, sources, successors] = await Promise.all([
    item.kind === "document" ? [] : memory.history(id),
    itemsOf(memory, item.sources ?? []),
    itemsOf(memory, [item.supersededBy]),
  ]);
  return { item, history, sources, successors };
}

export function RecordDialog({ id }: { id: string }): JSX.Element {
  const [screen, nameOf] = [useScreen(), useName()];
  const { words } = screen;
  const { data, error } = useRead((memory) => readRecord(screen, memory, id), [id]);
  const title = data ? nameOf(data.item) : data === null ? words.record.gone : words.loading;
  const concealed = data && screen.describe(data.item).concealed;
  return (
    <Dialog title={title} onClose={() => screen.open(undefined)}>
      {data === undefined && <Waiting error={error} />}
      {data === null && <p>{words.record.goneHint}</p>}
      {concealed && <p>{concealed}</p>}
      {data && !concealed && (
        <>
          <Origin item={data.item} />
          <Controls item={data.item} />
          <Related title={words.facts.replacedBy} items={data.successors} />
          <Related title={words.facts.from} items={data.sources} />
          <History item={data.item} entries={data.history} />
        </>
      )}
    </Dialog>
  );
}

function Controls({ item }: { item: Item }): JSX.Element {
  const screen = useScreen();
  const { record: words, forgetting } = screen.words;
  const { id, immutable } = item;
  const [draft, setDraft] = useDraft(`edit ${id}`);
  const { run, error } = useAction();
  const [editButton, wasEditing, isEditing] = [useRef<HTMLButtonElement>(null), useRef(false), draft !== undefined];
  useLayoutEffect(() => {
    if (wasEditing.current) editButton.current?.focus();
    wasEditing.current = isEditing;
  }, [isEditing]);
  if (draft !== undefined) return <Editor item={item} text={draft} setText={setDraft} />;

  const [type, { quote = item.quote, action }] = [typeOf(item), screen.describe(item)];
  const isLiveFact = type === "fact" && !hasEnded(item);
  const askToForget = () =>
    (screen.erasing.value = {
      title: forgetting.title,
      warning: type === "fact" ? forgetting.fact : forgetting.message,
      hasSources: Boolean(item.sources?.length),
      chosen: id,
      erase: (options) => screen.memory.delete(id, options),
      onDone: () => screen.open(undefined),
    });
  const button = (label: string, onClick: () => unknown, look = "") => (
    <button type="button" class={`button ${look}`} onClick={onClick}>
      {label}
    </button>
  );
  return (
    <>
      {quote && <blockquote dir="auto">{quote}</blockquote>}
      <p class={`memory-text memory-${type}`} dir="auto">
        <span>{item.text || screen.words.noText}</span>
      </p>
      <div class="memory-actions">
        {action && button(action.label, () => action.run())}
        {/* A highlight's words are the book's. */}
        {(item.kind === "fact" || (item.kind === "message" && type !== "highlight")) && (
          <button ref={editButton} type="button" class="button" onClick={() => setDraft(item.text)}>
            {words.edit}
          </button>
        )}
        {isLiveFact &&
          button(immutable ? words.unpin : words.pin, () =>
            run((memory) => memory.update(id, { immutable: !immutable })),
          )}
        {isLiveFact && button(words.retire, () => run((memory) => memory.retire(id)))}
        {type !== "document" && button(words.forget, askToForget, "danger")}
      </div>
      {isLiveFact && <p class="memory-aside">{words.pinHint}</p>}
      <Problem error={error} />
    </>
  );
}

function Related({ title, items }: { title: string; items: Item[] }): JSX.Element | null {
  if (items.length === 0) return null;
  return (
    <section>
      <h3>{title}</h3>
      <Records items={items} />
    </section>
  );
}
