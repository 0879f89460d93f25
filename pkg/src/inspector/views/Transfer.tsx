// The card for export and import, with the report of the last import.

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { ImportReport } from "../../import/types.js";
import { useScreen } from "../screen.js";
import { exportFile, importFile } from "../transfer.js";

function Report({ report: { format, reasons, notes } }: { report: ImportReport }): JSX.Element {
  const words = useScreen().words.transfer;
  // Our own export names its records by their ids, which tell a person nothing.
  const isTelling = (reason: string) => format !== "purrsist" && reason !== "already_here" && reason !== "erased";
  return (
    <>
      <ul class="memory-rows" aria-label={words.skipped}>
        {reasons.map(({ reason, count, examples }) => (
          <li key={reason}>
            <div>
              {words.reason(words.reasons[reason], count)}
              {isTelling(reason) &&
                examples.map((example) => (
                  <p key={example} class="memory-aside">
                    <bdi>{example}</bdi>
                  </p>
                ))}
            </div>
          </li>
        ))}
      </ul>
      {notes?.map((note) => (
        <p key={note} class="memory-aside" lang="en">
          {note}
        </p>
      ))}
    </>
  );
}

export function Transfer(): JSX.Element {
  const screen = useScreen();
  const [words, { running, outcome, error }] = [screen.words.transfer, screen.transfer.value];
  const [picker, importButton] = [useRef<HTMLInputElement>(null), useRef<HTMLButtonElement>(null)];
  async function picked({ currentTarget: input }: { currentTarget: HTMLInputElement }): Promise<void> {
    if (input.files?.[0]) await importFile(screen, input.files[0]);
    // Or choosing the same file again would be no change.
    input.value = "";
  }
  function cancel(): void {
    running?.cancel?.();
    importButton.current?.focus();
  }
  const report = typeof outcome === "object" && "imported" in outcome ? outcome : undefined;
  let told = running ? words.working : outcome === "cancelled" ? words.cancelled : "";
  if (report) told = words.imported(report.imported, report.skipped);
  else if (typeof outcome === "object" && "exported" in outcome) told = words.exported(outcome.exported);
  return (
    <section class="card" part="card">
      <h2>{words.title}</h2>
      <p class="memory-aside">{words.hint}</p>
      <p class="memory-aside">{words.formats}</p>
      <div class="memory-actions">
        <button type="button" class="button" aria-disabled={!!running} onClick={() => exportFile(screen)}>
          {words.export}
        </button>
        <button
          ref={importButton}
          type="button"
          class="button"
          aria-disabled={!!running}
          onClick={() => running ?? picker.current?.click()}
        >
          {words.import}
        </button>
        <input ref={picker} type="file" hidden aria-label={words.file} onChange={picked} />
        {running?.cancel && (
          <>
            <progress value={running.share} aria-label={words.progress} />
            <button type="button" class="button" onClick={cancel}>
              {words.cancel}
            </button>
          </>
        )}
        <span role="status">{told}</span>
      </div>
      {report && <Report report={report} />}
      {error && (
        <p class="memory-problem" role="alert">
          {screen.speech.sentences(error.ofImport && words.importFailed, screen.speech.failure(error.cause))}
        </p>
      )}
    </section>
  );
}
