// Finds the Chromium that the browser tests drive.
import { existsSync } from "node:fs";
import { aptInstall } from "./apt.ts";
import { findOnPath, TaskFailed } from "./shell.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const MACOS_APPS = ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

function installed(): string | undefined {
  return [...NAMES.map(findOnPath), ...MACOS_APPS].find((path) => path !== undefined && existsSync(path));
}

/** The browser named by CHROMIUM_PATH, else an installed one, else one from apt when running as root. */
export async function chromiumPath(): Promise<string> {
  const setting = process.env.CHROMIUM_PATH;
  if (setting) {
    if (existsSync(setting)) return setting;
    throw new TaskFailed(`CHROMIUM_PATH is ${setting}, which does not exist. Correct it or unset it.`);
  }
  if (!installed()) await aptInstall("chromium");
  const path = installed();
  if (path) return path;
  throw new TaskFailed("The browser tests need Chromium or Chrome. Install one, or set CHROMIUM_PATH to its program.");
}
