// A strip that offers the multilingual model, and then shows it arriving.
import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Icon } from "../app/Icon.tsx";
import { notify } from "../app/state.ts";
import { sizeOf } from "../languages/format.ts";
import { app, model as words } from "../languages/words.ts";
import { answer, chooseModel, offer } from "./offer.ts";
import { modelState, modelStatus } from "./state.ts";
import "./model.css";

const following = signal(false);

function accept(): void {
  chooseModel("multilingual");
  following.value = true;
}

function decline(): void {
  answer.value = "answered";
  notify(words.declined);
}

function Arrival() {
  const ready = modelState.value.stage === "ready";
  useEffect(() => {
    if (!ready) return;
    following.value = false;
    notify(words.switched);
  }, [ready]);
  return (
    <section class="model-offer" aria-label={words.heading}>
      <p>
        <strong>{words.heading}</strong> {modelStatus()}
      </p>
      <button class="button quiet" aria-label={app.dismiss} onClick={() => (following.value = false)}>
        <Icon name="close" />
      </button>
    </section>
  );
}

export function ModelOffer() {
  if (following.value) return <Arrival />;
  if (!offer.value) return null;
  return (
    <section class="model-offer" aria-label={words.heading}>
      <p role="status">{words.offer(sizeOf(offer.value.bytes))}</p>
      <div>
        <button class="button quiet" onClick={decline}>
          {words.decline}
        </button>
        <button class="button primary" onClick={accept}>
          {words.accept}
        </button>
      </div>
    </section>
  );
}
