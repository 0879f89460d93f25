// Where the reader names a relay, and on any device but the first, gives the key.
import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { messageOf } from "../app/report.ts";
import { devices as words, sentences } from "../languages/words.ts";
import { invitation, invitationIn } from "./invitation.ts";
import { join } from "./joining.ts";
import { link } from "./link.ts";

const FIELDS = ["url", "token", "key"] as const;

export function JoinForm({ onJoined }: { onJoined: (hadKey: boolean) => void }) {
  const offer = invitation.value;
  const values = useSignal({ url: "", token: "", key: "", ...link.peek()?.relay });
  const isBusy = useSignal(false);
  const failure = useSignal("");
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (!offer) return;
    values.value = offer;
    form.current?.scrollIntoView({ block: "center" });
  }, [offer]);

  function submit(event: Event) {
    event.preventDefault();
    if (isBusy.value) return;
    const { url, token, key } = values.value;
    [isBusy.value, failure.value] = [true, ""];
    join({ url: url.trim(), token: token.trim(), key: key.trim() })
      .then(
        () => onJoined(key.trim() !== ""),
        (error) => (failure.value = messageOf(error)),
      )
      .finally(() => (isBusy.value = false));
  }

  const isJoining = values.value.key.trim() !== "";
  return (
    <form ref={form} class="devices-form" onSubmit={submit}>
      {FIELDS.map((name) => (
        <div key={name} class="field">
          <label for={`devices-${name}`}>{words.fields[name]}</label>
          <input
            id={`devices-${name}`}
            type="text"
            value={values.value[name]}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            aria-describedby={`devices-${name}-hint`}
            onInput={({ currentTarget: { value } }) => {
              values.value = invitationIn(value.trim()) ?? { ...values.value, [name]: value };
            }}
          />
          <small id={`devices-${name}-hint`}>{words.hints[name]}</small>
        </div>
      ))}
      {isJoining && <p class="settings-sent">{sentences(words.joinWarning, words.modelSees)}</p>}
      <div class="settings-actions">
        <button class="button primary" aria-busy={isBusy.value}>
          {isBusy.value ? words.trying : isJoining ? words.join : words.turnOn}
        </button>
      </div>
      {failure.value && (
        <p role="alert" class="settings-outcome settings-puzzled">
          {failure.value}
        </p>
      )}
    </form>
  );
}
