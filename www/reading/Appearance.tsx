// Type size, theme and a text file's encoding, with a reminder of the keys.
import { stepTypeSize, theme, THEMES, TYPE_SIZES, typeSize } from "../app/appearance.ts";
import { Dialog } from "../app/Dialog.tsx";
import type { Book } from "../app/state.ts";
import { reading as words } from "../languages/words.ts";
import { EncodingChoice } from "./EncodingChoice.tsx";

const KEYS = { turn: "← →", contents: "C", select: "S", extend: "Shift S", size: "+ −" };

export function Appearance({ book, onClose }: { book?: Book; onClose: () => void }) {
  const size = typeSize.value;
  return (
    <Dialog title={words.appearance} class="appearance" onClose={onClose}>
      <fieldset>
        <legend>{words.typeSize}</legend>
        <button
          class="button type-smaller"
          aria-label={words.smaller}
          aria-disabled={size === TYPE_SIZES[0]}
          onClick={() => stepTypeSize(-1)}
        >
          A
        </button>
        <output>{size}</output>
        <button
          class="button type-larger"
          aria-label={words.larger}
          aria-disabled={size === TYPE_SIZES.at(-1)}
          onClick={() => stepTypeSize(1)}
        >
          A
        </button>
      </fieldset>
      <fieldset>
        <legend>{words.theme}</legend>
        {THEMES.map((name) => (
          <button key={name} class="button" aria-pressed={theme.value === name} onClick={() => (theme.value = name)}>
            {words.themes[name]}
          </button>
        ))}
      </fieldset>
      {book?.format === "text" && <EncodingChoice book={book} />}
      <dl class="keys">
        {(Object.keys(KEYS) as (keyof typeof KEYS)[]).map((effect) => (
          <div key={effect}>
            <dt>{words.keys[effect]}</dt>
            <dd>
              <kbd>{KEYS[effect]}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
