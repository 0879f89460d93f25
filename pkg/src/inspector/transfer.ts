// Export to a file, and import from one. Their state is the screen's, so they go on when the view changes.

import type { Screen, Transfer } from "./screen.js";

/** A browser reads a download's address some time after the click. */
const DOWNLOAD_MS = 60_000;

async function alone({ transfer }: Screen, ofImport: boolean, work: () => Promise<Transfer["outcome"]>): Promise<void> {
  if (transfer.peek().running) return;
  transfer.value = { running: {} };
  transfer.value = await work().then(
    (outcome) => ({ outcome }),
    (cause: { code?: string }) =>
      cause.code === "cancelled" ? { outcome: "cancelled" } : { error: { cause, ofImport } },
  );
}

export function exportFile(screen: Screen): Promise<void> {
  return alone(screen, false, async () => {
    const link = document.createElement("a");
    const headers = { "content-type": "application/jsonl" };
    link.href = URL.createObjectURL(await new Response(screen.memory.export(), { headers }).blob());
    // Swedish writes the local day as ISO 8601 does.
    link.download = `memory-${new Date().toLocaleDateString("sv")}.jsonl`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
    return { exported: link.download };
  });
}

export function importFile(screen: Screen, file: File): Promise<void> {
  const stop = new AbortController();
  const onProgress = ({ done }: { done: number }) =>
    (screen.transfer.value = { running: { share: done / (file.size || 1), cancel: () => stop.abort() } });
  return alone(screen, true, () => screen.memory.import(file, { signal: stop.signal, onProgress }));
}

/** Imports a file from any view, and turns to the one that shows its progress. */
export function takeFile(screen: Screen, file: File): void {
  screen.show("storage");
  void importFile(screen, file);
}
