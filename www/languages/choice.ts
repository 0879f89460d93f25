// Which language is in force: the one chosen in the settings, or else the first of the browser's that we speak.
import { computed, effect, signal } from "@preact/signals";
import { kept } from "../app/kept.ts";
import { guessLanguage } from "./guess.ts";
import { ENGLISH, type Language, languageFor, LANGUAGES } from "./languages.ts";

/** A tag, or nothing to follow the browser. */
export const chosenLanguage = kept("inglenook.language", ["", ...LANGUAGES.map(({ tag }) => tag)], "");

const preferred = signal(navigator.languages);
addEventListener("languagechange", () => (preferred.value = navigator.languages));

export const browserLanguage = computed(() => preferred.value.map(languageFor).find(Boolean) ?? ENGLISH);

export const language = computed(() => languageFor(chosenLanguage.value) ?? browserLanguage.value);

/** For dates and numbers: the language in force, with the habits of the reader's region. */
export const locale = computed(
  () => preferred.value.find((tag) => languageFor(tag) === language.value) ?? language.value.tag,
);

/** The language that a message is written in, if that shows and we speak it. Otherwise the one in force. */
export function languageToAnswer(message: string): Language {
  const tag = guessLanguage(message);
  return (tag && !language.value.tag.startsWith(tag) && languageFor(tag)) || language.value;
}

effect(() => {
  document.documentElement.lang = language.value.tag;
  document.querySelector('meta[name="description"]')?.setAttribute("content", language.value.words.app.description);
});
