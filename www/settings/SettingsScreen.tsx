// The settings screen: the language, the endpoint, what is kept and sent, other devices, and the search model.
import { DeviceSettings } from "../devices/DeviceSettings.tsx";
import { settings as words } from "../languages/words.ts";
import { ModelSettings } from "../model/ModelSettings.tsx";
import { EndpointForm } from "./EndpointForm.tsx";
import { LanguageChoice } from "./LanguageChoice.tsx";
import "./settings.css";

export function SettingsScreen() {
  return (
    <main class="screen settings">
      <div class="settings-head">
        <h1 tabIndex={-1}>{words.title}</h1>
        <LanguageChoice />
      </div>
      <div class="settings-columns">
        <EndpointForm />
        <div class="settings-privacy">
          {Object.values(words.privacy).map(({ heading, text }) => (
            <section key={heading}>
              <h2>{heading}</h2>
              <p>{text}</p>
            </section>
          ))}
        </div>
        <DeviceSettings />
        <ModelSettings />
      </div>
    </main>
  );
}
