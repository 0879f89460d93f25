// Editing a record's text. The old words stay in its history, unless the user has them erased.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Item } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { Problem } from "./parts.js";
import { useAction } from "./reads.js";
import { type Screen, useScreen } from "./screen.js";

/** A copy would lose the pictures and calls of a provider's message. */
export const canBeReplaced = ({ kind, content, extras }: Item): boolean =>
  kind === "fact" || (typeof content === "string" && !extras);

/** `hadFacts` tells that the message was not kept from the LLM, which a record itself does not say. */
async function copy(memory: Memory, item: Item, text: string, hadFacts: boolean): Promise<string> {
  const { role, speaker, at, conversation, scope, place, metadata, immutable, category, expiresAt } = item;
  const options = { at, conversation, scope, place, metadata };
  if (item.kind === "fact") return (await memory.remember(text, { ...options, immutable, category, expiresAt })).id;
  return (await memory.add({ role, speaker, content: text }, { ...options, infer: hadFacts })).ids[0]!;
}

/** Only erasing a record takes its history. So a new record with this text takes its place. */
export function askToReplace(screen: Screen, item: Item, text: string, onDone?: () => void): void {
  const { memory, words } = screen;
  let copied: string | undefined;
  screen.erasing.value = {
    title: words.forgetting.oldTitle,
    warning: words.forgetting.old,
    chosen: item.id,
    async erase({ dryRun }) {
      const planned = await memory.delete(item.id, { dryRun: true });
      if (dryRun) return planned;
      copied ??= await copy(memory, item, text, planned.facts > 0);
      return memory.delete(item.id);
    },
    onDone() {
      onDone?.();
      screen.open(copied);
    },
  };
}

interface Props {
  item: Item;
  text: string;
  setText(this: void, text: string | undefined): void;
}

export function Editor({ item, text, setText }: Props): JSX.Element {
  const screen = useScreen();
  const { record: words, cancel } = screen.words;
  const [erasesOld, setErasesOld] = useState(false);
  const { run, error } = useAction();
  const input = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  const end = () => setText(undefined);
  function submit(event: Event): void {
    event.preventDefault();
    if (text === item.text) end();
    else if (erasesOld) askToReplace(screen, item, text, end);
    else void run((memory) => memory.update(item.id, { text }).then(end));
  }
  return (
    <form onSubmit={submit}>
      <textarea
        ref={input}
        class="field"
        rows={4}
        dir="auto"
        aria-label={words.text}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {canBeReplaced(item) && (
        <label class="memory-check">
          <input type="checkbox" checked={erasesOld} onChange={(event) => setErasesOld(event.currentTarget.checked)} />
          {words.eraseOld}
        </label>
      )}
      {!erasesOld && <p class="memory-aside">{words.editHint}</p>}
      <Problem error={error} />
      <div class="memory-actions">
        <button class="button primary" disabled={!text.trim()}>
          {words.save}
        </button>
        <button type="button" class="button" onClick={end}>
          {cancel}
        </button>
      </div>
    </form>
  );
}
