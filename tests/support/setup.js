// What a test needs from the machine. The scripts do the finding, so that one test file also runs alone.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

export async function script(name) {
  const { tsImport } = await import("tsx/esm/api");
  return tsImport(`../../scripts/${name}.ts`, import.meta.url);
}

/** The real model, in a folder laid out like its Hugging Face repository. */
export const modelFolder = process.env.PURRSIST_TEST_MODEL ?? (await (await script("model")).modelFolder());

export async function chromiumPath() {
  return (await script("chromium")).chromiumPath();
}

let scratch;

/** An empty folder that is removed when the process ends, after everything that uses it has closed. */
export function temporaryFolder() {
  if (!scratch) {
    scratch = mkdtempSync(join(tmpdir(), "purrsist-test-"));
    process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
  }
  return mkdtempSync(join(scratch, "folder-"));
}
