// The languages that the reader speaks. To add one, write its table and list it here.
import { en, type Words } from "./en.ts";
import { zhHans } from "./zh-hans.ts";
import { zhHant } from "./zh-hant.ts";

export interface Language {
  tag: string;
  /** In the language itself. */
  name: string;
  words: Words;
}

export const ENGLISH: Language = { tag: "en", name: "English", words: en };

export const LANGUAGES: Language[] = [
  ENGLISH,
  { tag: "zh-Hans", name: "简体中文", words: zhHans },
  { tag: "zh-Hant", name: "繁體中文", words: zhHant },
];

/** The same for zh-TW, zh-HK and zh-Hant, because the browser knows the script that each region writes in. */
function writtenForm(tag: string): string | undefined {
  try {
    const { language, script } = new Intl.Locale(tag).maximize();
    return `${language}-${script}`;
  } catch {
    return undefined;
  }
}

export function languageFor(tag: string): Language | undefined {
  return LANGUAGES.find((language) => writtenForm(language.tag) === writtenForm(tag));
}
