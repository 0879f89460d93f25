// The card in the settings for encrypted sync: its state, and turning it on and off.
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { MemoryError } from "purrsist";
import { Confirm } from "../app/Confirm.tsx";
import { getMemory } from "../app/memory.ts";
import { messageOf, report } from "../app/report.ts";
import { devices as words, sentences } from "../languages/words.ts";
import { invitation } from "./invitation.ts";
import { Invite } from "./Invite.tsx";
import { JoinForm } from "./JoinForm.tsx";
import { leave, replaceKey } from "./joining.ts";
import { isLocked, link, syncStatus } from "./link.ts";
import { Locked } from "./Locked.tsx";
import "./devices.css";

function statusText(): string {
  const { state = "syncing", unsent = 0, error } = syncStatus.value ?? {};
  const cause = state === "failed" && error && messageOf(new MemoryError(error.code, error.message));
  return sentences(words.states[state], cause, state !== "syncing" && unsent > 0 && words.unsent(unsent));
}

export function DeviceSettings() {
  const { key = "", relay } = link.value ?? {};
  const dialog = useSignal<"invite" | "replace" | undefined>(undefined);
  const close = () => (dialog.value = undefined);
  const showKey = () => (dialog.value = "invite");
  // Only opening it tells whether it is locked.
  useEffect(() => void getMemory().catch(() => {}), []);
  const needsDetails = !relay || invitation.value || syncStatus.value?.state === "failed";
  const onJoined = (hadKey: boolean) => {
    invitation.value = undefined;
    // A key that was just made is written down nowhere yet.
    if (!hadKey) showKey();
  };
  return (
    <section class="card devices" aria-labelledby="devices-heading">
      <div>
        <h2 id="devices-heading">{words.heading}</h2>
        <p>{words.intro}</p>
      </div>
      {relay && !isLocked.value && (
        <>
          <p role="status" class="settings-sent">
            {sentences(words.through(new URL(relay.url).host), statusText())}
          </p>
          <div class="settings-actions">
            <button class="button primary" onClick={showKey}>
              {words.add}
            </button>
            <button class="button" onClick={() => (dialog.value = "replace")}>
              {words.replace}
            </button>
            <button class="button" onClick={leave}>
              {words.turnOff}
            </button>
          </div>
        </>
      )}
      {isLocked.value ? <Locked /> : needsDetails && <JoinForm onJoined={onJoined} />}
      {key && !relay && (
        <details>
          <summary>{words.stillEncrypted}</summary>
          <code>{key}</code>
        </details>
      )}
      {relay && dialog.value === "invite" && <Invite offer={{ ...relay, key }} onClose={close} />}
      {dialog.value === "replace" && (
        <Confirm
          title={words.replace}
          text={words.replaceText}
          action={words.replace}
          onConfirm={() => replaceKey().finally(close).then(showKey, report)}
          onClose={close}
        />
      )}
    </section>
  );
}
