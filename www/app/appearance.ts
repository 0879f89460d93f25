// The theme and the type size.
import { computed, effect, signal } from "@preact/signals";
import { kept } from "./kept.ts";

export const THEMES = ["system", "light", "dark"] as const;
/** In CSS pixels. */
export const TYPE_SIZES = [14, 16, 18, 20, 22, 25, 28, 32];

export const theme = kept("inglenook.theme", THEMES, "system");
export const typeSize = kept("inglenook.typeSize", TYPE_SIZES, 18);

const systemQuery = matchMedia("(prefers-color-scheme: dark)");
const systemDark = signal(systemQuery.matches);
systemQuery.addEventListener("change", () => (systemDark.value = systemQuery.matches));

export const dark = computed(() => (theme.value === "system" ? systemDark.value : theme.value === "dark"));

/** A custom property of base.css, in the theme in force. */
export function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

effect(() => {
  document.documentElement.dataset.theme = dark.value ? "dark" : "light";
  document.querySelector('meta[name="theme-color"]')?.setAttribute("content", token("paper"));
});

export function stepTypeSize(step: 1 | -1): void {
  typeSize.value = TYPE_SIZES[TYPE_SIZES.indexOf(typeSize.value) + step] ?? typeSize.value;
}
