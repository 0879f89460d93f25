// Export to a file, and import from one.
import { useRef, useState } from "preact/hooks";
import type { Memory } from "purrsist";
import { Explained, messageOf } from "../app/report.ts";
import { remembered as words } from "../languages/words.ts";
import { Problem } from "./parts.tsx";
import { useAction } from "./reads.ts";

/** A browser reads a download's address some time after the click. */
const DOWNLOAD_MS = 60_000;

async function exportFile(memory: Memory): Promise<string> {
  const link = document.createElement("a");
  const headers = { "content-type": "application/jsonl" };
  link.href = URL.createObjectURL(await new Response(memory.export(), { headers }).blob());
  link.download = words.transfer.fileName(new Date().toISOString().slice(0, 10));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
  return words.transfer.exported(link.download);
}

async function importFile(memory: Memory, file: File): Promise<string> {
  const { imported, skipped } = await memory.import(file).catch((cause) => {
    throw new Explained(words.transfer.importFailed(messageOf(cause)), { cause });
  });
  return words.transfer.imported(imported, skipped);
}

export function Transfer() {
  const { run, busy, error } = useAction();
  const [outcome, setOutcome] = useState("");
  const picker = useRef<HTMLInputElement>(null);
  const report = (work: (memory: Memory) => Promise<string>) => run((memory) => work(memory).then(setOutcome));
  const picked = async () => {
    const input = picker.current!;
    const file = input.files?.[0];
    if (file) await report((memory) => importFile(memory, file));
    // Or choosing the same file again would be no change.
    input.value = "";
  };
  return (
    <section class="card">
      <h2>{words.transfer.title}</h2>
      <p class="memory-aside">{words.transfer.hint}</p>
      <div class="memory-actions">
        <button type="button" class="button" aria-disabled={busy} onClick={() => report(exportFile)}>
          {words.transfer.export}
        </button>
        <button type="button" class="button" aria-disabled={busy} onClick={() => busy || picker.current?.click()}>
          {words.transfer.import}
        </button>
        <input ref={picker} type="file" hidden aria-label={words.transfer.file} onChange={picked} />
        <span role="status">{busy ? words.transfer.working : error ? "" : outcome}</span>
      </div>
      <Problem error={error} />
    </section>
  );
}
