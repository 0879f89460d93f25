// The small pieces that every part of this screen is made of.
import type { ComponentChildren } from "preact";
import type { Item, Memory } from "purrsist";
import { Dialog } from "../app/Dialog.tsx";
import { hrefOf } from "../app/state.ts";
import { Cat } from "../cat/Cat.tsx";
import { dayOf } from "../languages/format.ts";
import { remembered as words } from "../languages/words.ts";
import { field, hasEnded, titleOf, typeOf } from "./describe.ts";
import { useAction } from "./reads.ts";

type Children = { children?: ComponentChildren };

export const hrefOfRecord = (id: string) => hrefOf({ name: "memory", id });

export function Problem({ error }: { error?: string }) {
  return error ? (
    <p class="memory-problem" role="alert">
      {error}
    </p>
  ) : null;
}

/** Stands in for what has not been read yet, or could not be. */
export function Waiting({ error }: { error?: string }) {
  return error ? <Problem error={error} /> : <p class="memory-aside">{words.loading}</p>;
}

export function Empty({ title, hint, children }: { title: string; hint: string } & Children) {
  return (
    <div class="memory-empty">
      <Cat mood="sleepy" size={96} />
      <h2>{title}</h2>
      <p>{hint}</p>
      {children}
    </div>
  );
}

/** What a record is, where it is from and when. */
export function Origin({ item }: { item: Item }) {
  return (
    <p class="memory-origin">
      <strong>{words.types[typeOf(item)]}</strong>
      {[titleOf(item), field(item, "chapter")].map((part) => part && <bdi>{part}</bdi>)}
      <time dateTime={item.at}>{dayOf(item.at)}</time>
      {item.immutable && <strong class="memory-pinned">{words.pinned}</strong>}
      {hasEnded(item) && <strong>{words.ended}</strong>}
    </p>
  );
}

export function RecordLink({ item, text = item.text }: { item: Item; text?: string }) {
  return (
    <a class={`memory-text memory-${typeOf(item)}`} href={hrefOfRecord(item.id)} dir="auto">
      <span>{text}</span>
    </a>
  );
}

interface ConfirmProps extends Children {
  title: string;
  warning: string;
  erase: (memory: Memory) => Promise<unknown>;
  onClose: () => void;
}

/** Asks before erasing. Cancel has the focus, so that a second Enter erases nothing. */
export function ConfirmForgetting({ title, warning, erase, onClose, children }: ConfirmProps) {
  const { run, error } = useAction();
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{warning}</p>
      {children}
      <Problem error={error} />
      <div class="memory-actions memory-confirm">
        <button type="button" class="button" autofocus onClick={onClose}>
          {words.cancel}
        </button>
        <button type="button" class="button primary" onClick={() => run(erase)}>
          {words.record.forget}
        </button>
      </div>
    </Dialog>
  );
}
