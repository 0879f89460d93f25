// Tells the reader of a failure that has no better place on the screen.
import { messageOf } from "../app/report.ts";
import { notify } from "../app/state.ts";
import { companion as words } from "../languages/words.ts";

export function report(error: unknown): void {
  // The memory was reopened for new settings, and whatever reads it runs again.
  if ((error as { code?: string } | undefined)?.code !== "closed") notify(words.failed(messageOf(error)));
}
