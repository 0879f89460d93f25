// The words in force, by part of the reader. A component that reads one is drawn again when the language changes,
// so read a word where it is used, and never into a module's constant.
import { language } from "./choice.ts";
import type { Words } from "./en.ts";

function inForce<Part extends keyof Words>(part: Part): Words[Part] {
  return new Proxy({} as Words[Part], { get: (_, name) => Reflect.get(language.value.words[part], name) });
}

export const app = inForce("app");
export const books = inForce("books");
export const companion = inForce("companion");
export const devices = inForce("devices");
export const errors = inForce("errors");
export const library = inForce("library");
export const model = inForce("model");
export const offline = inForce("offline");
export const reading = inForce("reading");
export const remembered = inForce("remembered");
export const settings = inForce("settings");

/** Joins those that are there. Chinese puts no space between sentences. */
export function sentences(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(app.space);
}
