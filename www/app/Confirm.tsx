// Asks before a step that cannot be taken back.
import { useSignal } from "@preact/signals";
import { companion } from "../languages/words.ts";
import { Dialog } from "./Dialog.tsx";

interface Props {
  title: string;
  text: string;
  /** The words on the button that goes ahead. */
  action: string;
  /** The button does nothing more until this has ended, so a double click takes the step once. */
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
}

export function Confirm({ title, text, action, onConfirm, onClose }: Props) {
  const isBusy = useSignal(false);
  function confirm() {
    if (isBusy.value) return;
    isBusy.value = true;
    void onConfirm().finally(() => (isBusy.value = false));
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{text}</p>
      <div class="dialog-actions">
        <button type="button" class="button" onClick={onClose}>
          {companion.cancel}
        </button>
        <button type="button" class="button primary" aria-busy={isBusy.value} onClick={confirm}>
          {action}
        </button>
      </div>
    </Dialog>
  );
}
