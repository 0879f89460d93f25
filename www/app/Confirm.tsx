// Asks before a step that cannot be taken back.
import { companion } from "../languages/words.ts";
import { Dialog } from "./Dialog.tsx";

interface Props {
  title: string;
  text: string;
  /** The words on the button that goes ahead. */
  action: string;
  onConfirm: () => unknown;
  onClose: () => void;
}

export function Confirm({ title, text, action, onConfirm, onClose }: Props) {
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{text}</p>
      <div class="dialog-actions">
        <button type="button" class="button" onClick={onClose}>
          {companion.cancel}
        </button>
        <button type="button" class="button primary" onClick={onConfirm}>
          {action}
        </button>
      </div>
    </Dialog>
  );
}
