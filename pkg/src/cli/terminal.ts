// Writing to stdout, and keeping stored text from commanding a terminal.

import { MemoryError, messageOf } from "../error.js";

/** Control characters but for tab and newline, and those that reorder a line. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;

/** Spells them as JSON does, so JSON text keeps its value. */
export function harmless(text: string): string {
  const spell = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replaceAll("\r\n", "\n").replace(UNSAFE, spell);
}

export const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function byteSize(bytes: number): string {
  if (bytes < 1e3) return counted(bytes, "byte");
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function table(rows: [string, string][], indent = ""): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, text]) => `${indent}${name.padEnd(width)}  ${text}`).join("\n");
}

/** Resolves to whether anyone still reads. A reader that has had enough, as `head` does, is no failure. */
export async function print(data: string | Uint8Array): Promise<boolean> {
  const error = await new Promise<NodeJS.ErrnoException | null | undefined>((done) => process.stdout.write(data, done));
  if (!error || error.code === "EPIPE") return !error;
  throw new MemoryError("storage_failed", `Could not write the output: ${messageOf(error)}.`, { cause: error });
}
