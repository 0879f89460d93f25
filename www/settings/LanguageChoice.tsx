// The switch between the reader's languages. Each is named in itself, so that anyone can find their own.
import { chosenLanguage } from "../languages/choice.ts";
import { LANGUAGES } from "../languages/languages.ts";
import { settings as words } from "../languages/words.ts";

export function LanguageChoice() {
  return (
    <div class="settings-language">
      <label for="settings-language">{words.language}</label>
      <select
        id="settings-language"
        class="field"
        value={chosenLanguage.value}
        onChange={(event) => (chosenLanguage.value = event.currentTarget.value)}
      >
        <option value="">{words.browserLanguage}</option>
        {LANGUAGES.map(({ tag, name }) => (
          <option key={tag} value={tag} lang={tag}>
            {name}
          </option>
        ))}
      </select>
    </div>
  );
}
