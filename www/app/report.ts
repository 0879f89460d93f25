// Puts a failure into the reader's language, and tells of one that has no place of its own on the screen.
import { MemoryError } from "purrsist";
import { errors } from "../languages/words.ts";
import { notify } from "./state.ts";

/** Its message is written for the reader, and names the cause and the cure. */
export class Explained extends Error {}

export function messageOf(error: unknown): string {
  if (error instanceof Explained) return error.message;
  const known = error instanceof MemoryError ? errors[error.code as keyof typeof errors] : undefined;
  const told = known ?? errors.internal;
  return typeof told === "string" ? told : told(error instanceof Error ? error.message : String(error));
}

export function report(error: unknown): void {
  console.error(error);
  notify(messageOf(error));
}
