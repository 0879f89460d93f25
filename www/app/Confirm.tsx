// Asks before a step that cannot be taken back.
import { companion } from "../languages/words.ts";
import { useBusy } from "./busy.ts";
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
  const { isBusy, run } = useBusy();
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{text}</p>
      <div class="dialog-actions">
        <button type="button" class="button" onClick={onClose}>
          {companion.cancel}
        </button>
        <button type="button" class="button primary" aria-busy={isBusy.value} onClick={() => run(onConfirm)}>
          {action}
        </button>
      </div>
    </Dialog>
  );
}
