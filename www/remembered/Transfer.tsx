// Export to a file, and import from one.
import { useRef, useState } from "preact/hooks";
import { type ImportOptions, type ImportReport, type Memory, MemoryError } from "purrsist";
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

/** Resolves to nothing when it is cancelled. */
function importFile(memory: Memory, file: File, options: ImportOptions): Promise<ImportReport | undefined> {
  return memory.import(file, options).catch((cause) => {
    if (cause instanceof MemoryError && cause.code === "cancelled") return undefined;
    throw new Explained(words.transfer.importFailed(messageOf(cause)), { cause });
  });
}

function Reasons({ reasons }: Pick<ImportReport, "reasons">) {
  const names: Record<string, string | undefined> = words.transfer.reasons;
  return (
    <ul class="memory-history" aria-label={words.transfer.skipped}>
      {reasons.map(({ reason, count, examples }) => (
        <li key={reason}>
          <div>
            {words.transfer.reason(names[reason] ?? words.transfer.reasons.invalid, count)}
            {reason !== "already_here" &&
              examples.map((example) => (
                <p key={example} class="memory-aside">
                  <bdi>{example}</bdi>
                </p>
              ))}
          </div>
        </li>
      ))}
    </ul>
  );
}

export function Transfer() {
  const { run, busy, error } = useAction();
  const [outcome, setOutcome] = useState<string | ImportReport>("");
  const [importing, setImporting] = useState<{ share: number; cancel: () => void }>();
  const picker = useRef<HTMLInputElement>(null);
  const importButton = useRef<HTMLButtonElement>(null);
  const report = (work: (memory: Memory) => Promise<typeof outcome>) => run((memory) => work(memory).then(setOutcome));
  const bring = async (memory: Memory, file: File) => {
    const stop = new AbortController();
    const cancel = () => {
      stop.abort();
      importButton.current?.focus();
    };
    const onProgress = ({ done }: { done: number }) => setImporting({ share: done / (file.size || 1), cancel });
    try {
      return (await importFile(memory, file, { signal: stop.signal, onProgress })) ?? words.transfer.cancelled;
    } finally {
      setImporting(undefined);
    }
  };
  const picked = async () => {
    const input = picker.current!;
    const file = input.files?.[0];
    if (file) await report((memory) => bring(memory, file));
    // Or choosing the same file again would be no change.
    input.value = "";
  };
  const told = typeof outcome === "string" ? outcome : words.transfer.imported(outcome.imported, outcome.skipped);
  return (
    <section class="card">
      <h2>{words.transfer.title}</h2>
      <p class="memory-aside">{words.transfer.hint}</p>
      <p class="memory-aside">{words.transfer.formats}</p>
      <div class="memory-actions">
        <button type="button" class="button" aria-disabled={busy} onClick={() => report(exportFile)}>
          {words.transfer.export}
        </button>
        <button
          ref={importButton}
          type="button"
          class="button"
          aria-disabled={busy}
          onClick={() => busy || picker.current?.click()}
        >
          {words.transfer.import}
        </button>
        <input ref={picker} type="file" hidden aria-label={words.transfer.file} onChange={picked} />
        {importing && (
          <>
            <progress value={importing.share} aria-label={words.transfer.progress} />
            <button type="button" class="button" onClick={importing.cancel}>
              {words.transfer.cancel}
            </button>
          </>
        )}
        <span role="status">{busy ? words.transfer.working : error ? "" : told}</span>
      </div>
      {!busy && !error && typeof outcome !== "string" && (
        <>
          {outcome.skipped > 0 && <Reasons reasons={outcome.reasons} />}
          {outcome.notes?.map((note) => (
            <p key={note} class="memory-aside" lang="en">
              {note}
            </p>
          ))}
        </>
      )}
      <Problem error={error} />
    </section>
  );
}
