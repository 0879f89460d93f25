// The form that connects a language model, lists the endpoint's models and tests it.
import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { notify } from "../app/state.ts";
import { Cat, type Mood } from "../cat/Cat.tsx";
import { link } from "../devices/link.ts";
import { language } from "../languages/choice.ts";
import { devices, sentences, settings as words } from "../languages/words.ts";
import { EarlierWords } from "./EarlierWords.tsx";
import { type Endpoint, endpoint, type Fault, faultOf, hostOf, saveEndpoint } from "./endpoint.ts";
import { labelOf, presetOf, presets } from "./presets.ts";
import { ServerSaid } from "./ServerSaid.tsx";
import { listModels, testEndpoint } from "./stream.ts";
import type { Trouble } from "./trouble.ts";

interface Outcome {
  mood: Mood;
  message: string;
  detail?: string;
  fault?: Fault;
}

const FIELDS = { address: "baseUrl", model: "model", key: "apiKey" } as const;

const isSame = (a: Endpoint | undefined, b: Endpoint | undefined) =>
  a?.provider === b?.provider && Object.values(FIELDS).every((name) => a?.[name].trim() === b?.[name].trim());

export function EndpointForm() {
  const saved = endpoint.value;
  const service = useSignal((saved && presetOf(saved)?.name) ?? "");
  const form = useSignal(saved);
  const outcome = useSignal<Outcome | undefined>(undefined);
  const models = useSignal<string[]>([]);
  const testing = useRef<AbortController>(undefined);

  // An outcome is in the words of one language. Leaving also ends a test.
  useEffect(() => () => show(undefined), [language.value]);

  /** Counts the saves that connected another server. */
  const connections = useSignal(0);

  useEffect(() => {
    // Whoever leaves with "None" on the screen may believe that nothing is sent.
    return () => void (!form.peek() && endpoint.peek() && notify(words.stillSends(hostOf(endpoint.peek()!))));
  }, []);

  const status = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (outcome.value) status.current?.scrollIntoView({ block: "nearest" });
  }, [outcome.value]);

  function show(next: Outcome | undefined) {
    testing.current?.abort();
    outcome.value = next;
    if (next?.fault) document.getElementById(`settings-${next.fault}`)?.focus();
  }

  function choose(name: string) {
    const preset = presets.find((candidate) => candidate.name === name);
    service.value = name;
    models.value = [];
    show(undefined);
    if (saved && presetOf(saved) === preset) form.value = saved;
    // The key is left behind, so that one service is never sent another's.
    else form.value = preset && { provider: preset.provider, baseUrl: preset.baseUrl, model: "", apiKey: "" };
  }

  /** The form as it would be saved, or `undefined` after pointing at what is wrong with it. */
  function checked({ provider, baseUrl, model, apiKey }: Endpoint, optional?: "model"): Endpoint | undefined {
    const trimmed = { provider, baseUrl: baseUrl.trim(), model: model.trim(), apiKey: apiKey.trim() };
    const fault = faultOf(trimmed);
    if (!fault || fault === optional) return trimmed;
    show({ mood: "puzzled", message: words.faults[fault], fault });
    return undefined;
  }

  function save(event: Event) {
    event.preventDefault();
    const next = form.value && checked(form.value);
    if (form.value && !next) return;
    try {
      // Another server starts with nothing from before, until the reader says otherwise.
      const isKnown = saved && next && hostOf(saved) === hostOf(next);
      const since = isKnown ? saved.since : new Date().toISOString();
      saveEndpoint(next && { ...next, ...(since && { since }) });
      if (next && !isKnown) connections.value++;
      show({ mood: "happy", message: next ? words.saved : words.removed });
    } catch {
      show({ mood: "puzzled", message: words.notSaved });
    }
  }

  async function test() {
    const candidate = form.value && checked(form.value);
    if (!candidate) return;
    show({ mood: "thinking", message: words.testing });
    const { signal } = (testing.current = new AbortController());
    const reminder = !isSame(candidate, saved) && words.saveToUse;
    const result = await testEndpoint(candidate, signal).then(
      (): Outcome => ({ mood: "happy", message: sentences(words.works(candidate.model), reminder) }),
      ({ message, detail }: Trouble): Outcome => ({ mood: "puzzled", message, detail }),
    );
    if (!signal.aborted) show(result);
  }

  async function list() {
    const candidate = form.value && checked(form.value, "model");
    if (!candidate) return;
    show({ mood: "thinking", message: words.listing });
    const { signal } = (testing.current = new AbortController());
    try {
      models.value = await listModels(candidate, signal);
      show({ mood: "happy", message: words.listed });
    } catch (trouble) {
      const { message, detail } = trouble as Trouble;
      if (!signal.aborted) show({ mood: "puzzled", message, detail });
    }
  }

  const offered = (values: Endpoint) => (
    <select
      class="field"
      aria-label={words.offered}
      value={models.value.includes(values.model) ? values.model : ""}
      onChange={(event) => {
        form.value = { ...values, model: event.currentTarget.value };
        show(undefined);
      }}
    >
      <option value="">{words.offered}</option>
      {models.value.map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );

  const field = (values: Endpoint, name: Fault) => (
    <div class="field">
      <label for={`settings-${name}`}>{words[name]}</label>
      <input
        id={`settings-${name}`}
        {...(name === "key" ? { type: "password", "aria-describedby": "settings-key-hint" } : { type: "text" })}
        value={values[FIELDS[name]]}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        aria-invalid={outcome.value?.fault === name}
        onInput={(event) => {
          form.value = { ...values, [FIELDS[name]]: event.currentTarget.value };
          if (name === "address") models.value = [];
          show(undefined);
        }}
      />
      {name === "key" && <small id="settings-key-hint">{words.keyHint}</small>}
    </div>
  );

  return (
    <form class="card settings-form" aria-labelledby="settings-heading" onSubmit={save}>
      <div class="settings-intro">
        <Cat mood={outcome.value?.mood ?? "idle"} size={76} />
        <div>
          <h2 id="settings-heading">{words.heading}</h2>
          <p>{words.intro}</p>
        </div>
      </div>
      <div class="field">
        <label for="settings-service">{words.service}</label>
        <select id="settings-service" value={service.value} onChange={(event) => choose(event.currentTarget.value)}>
          <option value="">{words.none}</option>
          {presets.map((preset) => (
            <option key={preset.name} value={preset.name}>
              {labelOf(preset)}
            </option>
          ))}
        </select>
        {!form.value && (
          <small>
            {saved
              ? words.stillSends(hostOf(saved))
              : sentences(words.noneHint, link.value?.relay && devices.modelSees)}
          </small>
        )}
      </div>
      {form.value && [field(form.value, "address"), field(form.value, "key"), field(form.value, "model")]}
      {form.value && models.value.length > 0 && offered(form.value)}
      {form.value && <p class="settings-sent">{words.sends(hostOf(form.value) || words.thatServer)}</p>}
      {form.value && saved && !isSame(form.value, saved) && <small>{words.stillSends(hostOf(saved))}</small>}
      {saved?.since && <EarlierWords key={connections.value} endpoint={saved} isNew={connections.value > 0} />}
      <div>
        <div class="settings-actions">
          <button class="button primary">{words.save}</button>
          {form.value && (
            <>
              <button type="button" class="button" onClick={list}>
                {words.list}
              </button>
              <button type="button" class="button" onClick={test}>
                {words.test}
              </button>
            </>
          )}
        </div>
        <div ref={status} role="status" class={`settings-outcome settings-${outcome.value?.mood ?? "idle"}`}>
          {outcome.value && <p>{outcome.value.message}</p>}
          <ServerSaid detail={outcome.value?.detail} />
        </div>
      </div>
    </form>
  );
}
