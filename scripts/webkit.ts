// Finds WebKitGTK's own browser, and the X server and keyboard that the tests give it.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { aptInstall } from "./apt.ts";
import { findOnPath, TaskFailed } from "./shell.ts";

const PACKAGES = ["libwebkit2gtk-4.1-0", "xvfb", "xdotool"];

function installed(): string | undefined {
  if (!findOnPath("Xvfb") || !findOnPath("xdotool")) return undefined;
  const folders = ["/usr/libexec", "/usr/lib", ...readdirSync("/usr/lib").map((name) => join("/usr/lib", name))];
  return folders.map((folder) => join(folder, "webkit2gtk-4.1/MiniBrowser")).find((path) => existsSync(path));
}

/** An installed MiniBrowser, else one from apt when running as root. */
export async function webKitPath(): Promise<string> {
  if (!installed()) await aptInstall(...PACKAGES);
  const path = installed();
  if (path) return path;
  throw new TaskFailed(`These tests need WebKitGTK on Linux. Debian's packages are ${PACKAGES.join(", ")}.`);
}
