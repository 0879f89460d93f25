// A modal dialog, open while it is mounted. The browser traps the focus and gives it back.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { app as words } from "../languages/words.ts";
import { Icon } from "./Icon.tsx";

interface Props {
  title: string;
  class?: string;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, class: look = "", onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  // A selection that is dragged out of the dialog ends in a click on the backdrop too.
  const pressed = useRef<EventTarget | null>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("[aria-current]")?.focus();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      class={`dialog ${look}`}
      aria-labelledby={titleId}
      // Unmounting closes it too, and by then another dialog may have taken its place.
      onClose={(event) => event.currentTarget.isConnected && onClose()}
      onPointerDown={(event) => (pressed.current = event.target)}
      onClick={(event) => event.target === dialog.current && pressed.current === dialog.current && onClose()}
    >
      <header>
        <h2 id={titleId}>{title}</h2>
        <button type="button" class="button quiet" aria-label={words.close} onClick={onClose}>
          <Icon name="close" />
        </button>
      </header>
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}
