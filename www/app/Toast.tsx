// Shows the current notice. The live region is always there, or screen readers would miss its first message.
import { useEffect, useState } from "preact/hooks";
import { app as words } from "../languages/words.ts";
import { Icon } from "./Icon.tsx";
import { report } from "./report.ts";
import { notice } from "./state.ts";

const SHOWN_MS = 6000;
const SHOWN_WITH_ACTION_MS = 15_000;

export function Toast() {
  const shown = notice.value;
  const [held, setHeld] = useState<typeof shown>();
  const dismiss = () => (notice.value = undefined);
  useEffect(() => {
    if (!shown || held === shown) return;
    const timer = setTimeout(dismiss, shown.action ? SHOWN_WITH_ACTION_MS : SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown, held]);

  async function act() {
    dismiss();
    await shown?.action?.run();
  }

  return (
    <div class="toasts" role="status">
      {shown && (
        <div
          class="toast"
          onPointerMove={() => setHeld(shown)}
          onPointerLeave={() => setHeld(undefined)}
          onFocusIn={() => setHeld(shown)}
          onFocusOut={() => setHeld(undefined)}
        >
          <span>{shown.message}</span>
          {shown.action && (
            <button class="button quiet toast-action" onClick={() => act().catch(report)}>
              {shown.action.label}
            </button>
          )}
          <button class="button quiet" aria-label={words.dismiss} onClick={dismiss}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </div>
  );
}
