// Where the reader names a relay, and on any device but the first, gives the key.
import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { useBusy } from "../app/busy.ts";
import { messageOf } from "../app/report.ts";
import { devices as words, sentences } from "../languages/words.ts";
import { Failure } from "./Failure.tsx";
import { invitation, invitationIn } from "./invitation.ts";
import { join } from "./joining.ts";
import { link } from "./link.ts";

const FIELDS = ["url", "token", "key"] as const;

export function JoinForm({ onJoined }: { onJoined: (hadKey: boolean) => void }) {
  const offer = invitation.value;
  const values = useSignal({ url: "", token: "", key: "", ...link.peek()?.relay });
  const { isBusy, run } = useBusy();
  const failure = useSignal("");
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (!offer) return;
    values.value = offer;
    form.current?.scrollIntoView({ block: "center" });
  }, [offer]);

  function submit(event: Event) {
    event.preventDefault();
    const { url, token, key } = values.value;
    run(() => {
      failure.value = "";
      return join({ url: url.trim(), token: token.trim(), key: key.trim() }).then(
        () => onJoined(key.trim() !== ""),
        (error) => (failure.value = messageOf(error)),
      );
    });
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
      <Failure message={failure.value} />
    </form>
  );
}
