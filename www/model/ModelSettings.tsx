// The settings' card for the model: which is in use, and the way to the other.
import { useEffect } from "preact/hooks";
import { sizeOf } from "../languages/format.ts";
import { model as words } from "../languages/words.ts";
import { chosenModel } from "./choice.ts";
import { askSite, hosted } from "./hosted.ts";
import { chooseModel } from "./offer.ts";
import { modelStatus } from "./state.ts";
import "./model.css";

const COMMAND = "npm start -- --multilingual";

export function ModelSettings() {
  useEffect(askSite, []);
  const [chosen, site] = [chosenModel.value, hosted.value];
  const english = chosen === "english";
  const label = english ? typeof site === "object" && words.use(sizeOf(site.bytes)) : words.revert;
  return (
    <section class="card model-settings">
      <h2>{words.heading}</h2>
      <p role="status">{words[chosen]}</p>
      <p class="model-status">{modelStatus()}</p>
      {label && (
        <>
          <button class="button" onClick={() => chooseModel(english ? "multilingual" : "english")}>
            {label}
          </button>
          <small>{words.switchHint}</small>
        </>
      )}
      {english && site === "unreachable" && <small>{words.unreachable}</small>}
      {english && site === "absent" && (
        <small>
          {words.absent} <code>{COMMAND}</code>
        </small>
      )}
    </section>
  );
}
