// Small choices, kept in localStorage, which can be read before the first paint. All tabs follow a change.
import { signal } from "@preact/signals";

export function kept<Value extends string | number>(key: string, choices: readonly Value[], usual: Value) {
  const choice = signal(usual);
  const stored = () => choices.find((value) => String(value) === localStorage.getItem(key)) ?? usual;
  try {
    choice.value = stored();
    choice.subscribe((value) => value !== stored() && localStorage.setItem(key, String(value)));
    addEventListener("storage", (event) => event.key === key && (choice.value = stored()));
  } catch {
    // Where storage is refused, a choice lasts for the visit.
  }
  return choice;
}
