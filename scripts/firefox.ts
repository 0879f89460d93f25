// Finds the Firefox that the browser tests drive.
import { existsSync } from "node:fs";
import { aptInstall } from "./apt.ts";
import { findOnPath, TaskFailed } from "./shell.ts";

const MACOS_APP = "/Applications/Firefox.app/Contents/MacOS/firefox";

function installed(): string | undefined {
  return findOnPath("firefox-esr") ?? findOnPath("firefox") ?? (existsSync(MACOS_APP) ? MACOS_APP : undefined);
}

/** An installed Firefox, else one from apt when running as root. */
export async function firefoxPath(): Promise<string> {
  if (!installed()) await aptInstall("firefox-esr");
  const path = installed();
  if (path) return path;
  throw new TaskFailed("These tests need Firefox. Install it, and put it on PATH.");
}
