// Tells the reader of a failure that has no place of its own on the screen.
import { notify } from "./state.ts";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function report(error: unknown): void {
  console.error(error);
  notify(messageOf(error));
}
