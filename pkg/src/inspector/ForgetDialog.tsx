// The question before an erasure: what would go, and which other records hold the same words.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Item } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { clip, Dialog, Problem, useName, Waiting } from "./parts.js";
import { itemsOf, useAction, useRead } from "./reads.js";
import { type Erasing, useScreen } from "./screen.js";

/** How many of the records that go along are named. */
const NAMED = 5;

export function ForgetDialog({ erasing }: { erasing: Erasing }): JSX.Element {
  const [screen, nameOf] = [useScreen(), useName()];
  const { forgetting: words } = screen.words;
  const [sources, setSources] = useState(false);
  const [also, setAlso] = useState<string[]>([]);
  const { run, error } = useAction();
  const isShown = (item: Item) => screen.shows(item) && !screen.describe(item).concealed;
  const read = useRead(
    async (memory) => {
      const { preview, ...counts } = await erasing.erase({ dryRun: true, sources });
      const others = preview!.erased.filter((id) => id !== erasing.chosen).slice(0, NAMED);
      const mentions = preview!.mentions.map(({ id }) => id);
      const [going, holding] = [await itemsOf(memory, others), await itemsOf(memory, mentions)];
      return { counts, going: going.filter(isShown), holding: holding.filter(isShown) };
    },
    [sources],
  );
  const close = () => (screen.erasing.value = undefined);
  async function erase(memory: Memory): Promise<void> {
    await erasing.erase({ dryRun: false, sources });
    for (const id of also) await memory.delete(id);
    close();
    screen.notice.value = words.done;
    erasing.onDone?.();
  }
  const line = (item: Item) => (
    <span class="memory-glimpse">
      <span class="memory-aside">{nameOf(item)}</span> <bdi>{clip(item.text, 300)}</bdi>
    </span>
  );
  const { counts, going = [], holding = [] } = read.data ?? {};
  return (
    <Dialog title={erasing.title} onClose={close}>
      <p>{erasing.warning}</p>
      {erasing.hasSources && (
        <label class="memory-check">
          <input type="checkbox" checked={sources} onChange={(event) => setSources(event.currentTarget.checked)} />
          {words.withSources}
        </label>
      )}
      {counts ? (
        <h3>{words.goes(counts.messages, counts.facts, counts.documents ?? 0)}</h3>
      ) : (
        <Waiting error={read.error} />
      )}
      <ul class="memory-list">
        {going.map((item) => (
          <li key={item.id}>{line(item)}</li>
        ))}
      </ul>
      {holding.length > 0 && (
        <fieldset>
          <legend>{words.mentions}</legend>
          {holding.map((item) => (
            <label key={item.id} class="memory-check">
              <input
                type="checkbox"
                checked={also.includes(item.id)}
                onChange={({ currentTarget: { checked } }) =>
                  setAlso(checked ? [...also, item.id] : also.filter((id) => id !== item.id))
                }
              />
              {line(item)}
            </label>
          ))}
        </fieldset>
      )}
      <Problem error={error} />
      {/* Cancel has the focus, so that a second Enter erases nothing. */}
      <div class="memory-actions memory-confirm">
        <button type="button" class="button" autofocus onClick={close}>
          {screen.words.cancel}
        </button>
        <button type="button" class="button primary" disabled={!counts} onClick={() => run(erase)}>
          {screen.words.record.forget}
        </button>
      </div>
    </Dialog>
  );
}
