// Type size and theme, with a reminder of the keys.
import { stepTypeSize, theme, THEMES, TYPE_SIZES, typeSize } from "../app/appearance.ts";
import { Dialog } from "../app/Dialog.tsx";
import { words } from "./words.ts";

export function Appearance({ onClose }: { onClose: () => void }) {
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
      <dl class="keys">
        {words.keys.map(([keys, effect]) => (
          <div key={keys}>
            <dt>{effect}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
