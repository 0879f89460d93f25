// Shown when this browser has lost the key of its memory: a field for the key, and the last resort.
import { useSignal } from "@preact/signals";
import { Confirm } from "../app/Confirm.tsx";
import { messageOf, report } from "../app/report.ts";
import { devices as words } from "../languages/words.ts";
import { Failure } from "./Failure.tsx";
import { startAfresh, unlock } from "./joining.ts";

export function Locked() {
  const key = useSignal("");
  const failure = useSignal("");
  const isErasing = useSignal(false);
  const close = () => (isErasing.value = false);
  function submit(event: Event) {
    event.preventDefault();
    unlock(key.value).catch((error) => (failure.value = messageOf(error)));
  }
  return (
    <form class="devices-form" onSubmit={submit}>
      <p class="settings-sent">{words.locked.text}</p>
      <label class="field">
        {words.fields.key}
        <input
          type="text"
          required
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          onInput={(event) => (key.value = event.currentTarget.value)}
        />
      </label>
      <div class="settings-actions">
        <button class="button primary">{words.locked.unlock}</button>
        <button type="button" class="button danger" onClick={() => (isErasing.value = true)}>
          {words.locked.lost}
        </button>
      </div>
      <Failure message={failure.value} />
      {isErasing.value && (
        <Confirm
          title={words.locked.lost}
          text={words.locked.eraseText}
          action={words.locked.erase}
          onConfirm={() => startAfresh().catch(report)}
          onClose={close}
        />
      )}
    </form>
  );
}
