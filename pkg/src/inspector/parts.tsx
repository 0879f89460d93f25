// The small pieces that every view is made of.

import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Hit, Item } from "../generated/types.js";
import { useScreen } from "./screen.js";

type Children = { children?: ComponentChildren };

/** Who answered in a history that was imported, by its `metadata.source`. */
export const PRODUCTS: Record<string, string> = {
  chatgpt: "ChatGPT",
  claude: "Claude",
  gemini: "Gemini",
  "open-webui": "Open WebUI",
  sillytavern: "SillyTavern",
  "claude-code": "Claude Code",
  codex: "Codex",
  mem0: "Mem0",
  kindle: "Kindle",
};

/** Metadata may come from any app or file, so its types are checked. */
export function field({ metadata }: Item, name: string): string | undefined {
  const value = metadata[name];
  return typeof value === "string" && value ? value : undefined;
}

export const hasEnded = ({ validTo }: Item): boolean => validTo !== undefined && Date.parse(validTo) <= Date.now();

export function typeOf(item: Item) {
  const [{ kind, role }, type] = [item, field(item, "type")];
  if (kind !== "message") return kind;
  if (type === "highlight" || type === "note") return type;
  return role === "developer" ? "system" : (role ?? "user");
}

export function useName(): (item: Item) => string {
  const screen = useScreen();
  return (item) => {
    const [type, source] = [typeOf(item), field(item, "source") ?? ""];
    const product = type === "assistant" && Object.hasOwn(PRODUCTS, source) ? PRODUCTS[source] : undefined;
    const speaker = screen.describe(item).speaker ?? item.speaker ?? product;
    return speaker && (type === "user" || type === "assistant") ? screen.words.said(speaker) : screen.words.types[type];
  };
}

export function Problem({ error }: { error?: unknown }): JSX.Element | null {
  const { speech } = useScreen();
  return error ? (
    <p class="memory-problem" role="alert">
      {speech.failure(error)}
    </p>
  ) : null;
}

/** Stands in for what has not been read yet, or could not be. */
export function Waiting({ error }: { error?: unknown }): JSX.Element {
  const { words } = useScreen();
  return error ? <Problem error={error} /> : <p class="memory-aside">{words.loading}</p>;
}

export function Empty({ title, hint, children }: { title: string; hint: string } & Children): JSX.Element {
  return (
    <div class="memory-empty">
      <h2>{title}</h2>
      <p>{hint}</p>
      {children}
    </div>
  );
}

export function More({ onClick }: { onClick: () => void }): JSX.Element {
  return (
    <button type="button" class="button memory-more" onClick={onClick}>
      {useScreen().words.more}
    </button>
  );
}

/** What a record is, where it is from and when. */
export function Origin({ item }: { item: Item & Pick<Hit, "outdatedBy"> }): JSX.Element {
  const [screen, nameOf] = [useScreen(), useName()];
  const { words, speech } = screen;
  const source = screen.describe(item).source ?? [field(item, "title"), item.scope];
  return (
    <p class="memory-origin">
      <strong>{nameOf(item)}</strong>
      {source.map((part) => part && <bdi>{part}</bdi>)}
      <time dateTime={item.at}>{speech.day(item.at)}</time>
      {item.immutable && <strong class="memory-pinned">{words.pinned}</strong>}
      {hasEnded(item) && <strong>{words.ended}</strong>}
      {item.outdatedBy && <strong>{words.outdated}</strong>}
    </p>
  );
}

/** The text's start, never cut in the middle of a character. */
export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length).replace(/\p{Surrogate}$/u, "")}…` : text;

/** A list shows no more of a text than this, because a message may be a megabyte. */
const GLIMPSE = 600;

export function RecordLink({ item, text = item.text }: { item: Item; text?: string }): JSX.Element {
  const screen = useScreen();
  return (
    <button type="button" class={`memory-text memory-${typeOf(item)}`} dir="auto" onClick={() => screen.open(item.id)}>
      <span>{screen.describe(item).concealed ?? (clip(text, GLIMPSE) || screen.words.noText)}</span>
    </button>
  );
}

export function Records({ items }: { items: (Item & Pick<Hit, "passage">)[] }): JSX.Element {
  return (
    <ul class="memory-list">
      {items.map((item) => (
        <li key={item.id} class="card" part="card">
          <Origin item={item} />
          <RecordLink item={item} text={item.passage} />
        </li>
      ))}
    </ul>
  );
}

/** A modal dialog, open while it is mounted. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void } & Children): JSX.Element {
  const [dialog, titleId] = [useRef<HTMLDialogElement>(null), useId()];
  // A selection that is dragged out of the dialog ends in a click on the backdrop too.
  const beganOutside = useRef(false);
  useLayoutEffect(() => {
    const element = dialog.current!;
    const root = element.getRootNode() as ShadowRoot;
    element.showModal();
    return () => {
      element.close();
      // The button that opened it may have gone with its record.
      requestAnimationFrame(() => root.activeElement ?? root.getElementById("view")?.focus({ preventScroll: true }));
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onCancel={onClose}
      onPointerDown={(event) => (beganOutside.current = event.target === dialog.current)}
      onClick={(event) => event.target === dialog.current && beganOutside.current && onClose()}
    >
      <header>
        <h2 id={titleId}>{title}</h2>
        <button type="button" class="button quiet" aria-label={useScreen().words.close} onClick={onClose}>
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <path d="M6 6l12 12M18 6 6 18" />
          </svg>
        </button>
      </header>
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}
