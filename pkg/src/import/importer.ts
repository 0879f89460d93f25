// Drives an import: bytes to the parser, and its batches to the engine, one at a time. It loads on demand.

import { Importer, pieceBytes } from "../../wasm/importer.js";
import type { PlainError } from "../error.js";
import type { Listeners } from "../events.js";
import type { ImportedPiece, SkippedRecord } from "../generated/types.js";
import { causedBy, failure } from "./failure.js";
import { loadImporter } from "./module.js";
import { openSource, type Source } from "./source.js";
import { Tally } from "./tally.js";
import type { ImportFormat, ImportOptions, ImportProgress, ImportReport, ImportSource } from "./types.js";

/** Runs an op with arguments in JSON text. */
type Call = <Result>(op: string, args: string) => Promise<Result>;

type Records = { args: string; labels: string[]; skips: [reason: string, example: string][] };
type Lines = { text: string; last: boolean };

/** Progress is told after each batch, and this often while bytes yield none, as a zip's pictures do. */
const PROGRESS_BYTES = 2 ** 20;
/** A Worker counts requests by the minute. Starting again would only meet its limit again. */
const RATE_WAIT_MS = 5_000;
const RATE_WAITS = 15;

export async function importFrom(
  given: ImportSource,
  options: ImportOptions | undefined,
  call: Call,
  listeners: Listeners,
): Promise<ImportReport> {
  const { signal, onProgress, scope, format, fromUser, infer } = checked(options);
  const hear = async (event: ImportProgress) => onProgress?.(event);
  const tell = (event: ImportProgress) => {
    listeners.tell({ type: "progress", event });
    hear(event).catch((thrown: unknown) => console.error("The onProgress of an import failed:", thrown));
  };
  await loadImporter();
  const parser = parsing(() => new Importer(format, scope, infer, fromUser));
  let source: Source | undefined;
  try {
    source = openSource(given);
    return await new Run(parser, source, call, tell, signal).toEnd();
  } finally {
    source?.release();
    try {
      parser.free();
    } catch {
      // A trap leaves it borrowed.
    }
  }
}

function checked(options: ImportOptions = {}): ImportOptions {
  const types = {
    signal: "object",
    onProgress: "function",
    scope: "string",
    format: "string",
    fromUser: "string",
    infer: "boolean",
  };
  const shape = `{ ${Object.keys(types).join(", ")} }`;
  if (typeof options !== "object" || !options)
    throw failure("invalid_argument", `options must be an object: ${shape}.`);
  const given: Record<string, unknown> = { ...options };
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(types, name));
  if (unknown) throw failure("invalid_argument", `options has no field ${JSON.stringify(unknown)}. It takes ${shape}.`);
  for (const [name, type] of Object.entries(types)) {
    const value = given[name];
    const fits = name === "signal" ? typeof Object(value).addEventListener === "function" : typeof value === type;
    if (value !== undefined && !fits) {
      const wanted = name === "signal" ? "an AbortSignal" : `a ${type}`;
      throw failure("invalid_argument", `options.${name} must be ${wanted}.`);
    }
  }
  return given;
}

function parsing<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (thrown) {
    if (typeof thrown !== "string") throw causedBy(thrown, "internal", "The importer failed. Please report this");
    throw JSON.parse(thrown) as PlainError;
  }
}

/** Names what a line of our own export holds: a record, or an edit. */
function labelOf(line: string): string | undefined {
  try {
    const {
      payload,
      id = payload?.id,
      record,
    } = JSON.parse(line) as { payload?: { id?: unknown } } & Record<string, unknown>;
    return typeof id === "string" ? id : typeof record === "string" ? `An edit of ${record}` : undefined;
  } catch {
    return undefined;
  }
}

class Run {
  readonly #parser: Importer;
  readonly #source: Source;
  readonly #call: Call;
  readonly #tell: (progress: ImportProgress) => void;
  readonly #signal: AbortSignal | undefined;
  readonly #tally = new Tally();
  #done = 0;
  #told = 0;
  /** The engine's place in our own export. */
  #cursor: string | undefined;

  constructor(parser: Importer, source: Source, call: Call, tell: (p: ImportProgress) => void, signal?: AbortSignal) {
    this.#parser = parser;
    this.#source = source;
    this.#call = call;
    this.#tell = tell;
    this.#signal = signal;
  }

  async toEnd(): Promise<ImportReport> {
    const size = pieceBytes();
    await this.#progress();
    for (let bytes; (bytes = await this.#unlessCancelled(() => this.#source.read()));) {
      for (let at = 0; at < bytes.length; at += size) {
        const piece = bytes.subarray(at, at + size);
        this.#done += piece.length;
        await this.#parse(() => this.#parser.push(piece));
        if (this.#done - this.#told >= PROGRESS_BYTES) await this.#progress();
      }
    }
    const format = await this.#parse(() => this.#parser.finish());
    await this.#progress();
    return this.#tally.report(format as ImportFormat, this.#parser.notes());
  }

  /** Stores the batches that a step has made, even if it then failed. */
  async #parse<Result>(step: () => Result): Promise<Result> {
    this.#heedSignal();
    let result: Result | undefined, stopped: PlainError | undefined;
    try {
      result = parsing(step);
    } catch (thrown) {
      stopped = thrown as PlainError;
      if (stopped.code === "internal") throw stopped;
    }
    for (let json; (json = parsing(() => this.#parser.nextBatch()));) {
      const batch = JSON.parse(json) as Records | Lines;
      await ("text" in batch ? this.#storeLines(batch) : this.#storeRecords(batch));
      await this.#progress();
    }
    if (stopped) throw failure(stopped.code, stopped.message + this.#kept());
    return result!;
  }

  async #storeRecords({ args, labels, skips }: Records): Promise<void> {
    for (const [reason, example] of skips) this.#tally.skip(reason, [example]);
    if (labels.length === 0) return;
    const skipped = await this.#send<SkippedRecord[]>("importRecords", args).catch((error: PlainError) => {
      // A large record travels alone, and may be more than a Worker takes in one request.
      if (error.code !== "limit_exceeded" || labels.length > 1) throw error;
      return [{ index: 0, reason: "too_large", message: error.message }];
    });
    this.#tally.imported += labels.length - skipped.length;
    for (const { index, reason, message } of skipped) {
      // What was erased is not quoted, so that a report that gets logged does not bring it back.
      this.#tally.skip(reason, reason === "erased" ? [] : [message ? `${labels[index]} (${message})` : labels[index]!]);
    }
  }

  async #storeLines({ text, last }: Lines): Promise<void> {
    let piece: ImportedPiece;
    try {
      piece = await this.#send("import", JSON.stringify({ text, cursor: this.#cursor, last }));
    } catch (thrown) {
      // The engine names the line that it refuses. Any other limit is that of a host which takes less in one call.
      const { code, message } = thrown as PlainError;
      if (code !== "limit_exceeded" || /^Line \d/.test(message)) throw thrown;
      return this.#storeSmaller({ text, last }, thrown as PlainError);
    }
    this.#cursor = piece.cursor;
    this.#tally.imported += piece.imported;
    for (const { reason, examples, count } of piece.reasons) this.#tally.skip(reason, examples, count);
  }

  /** Halves a piece that a Worker refused. A record that is too large alone is skipped, as in any other format. */
  async #storeSmaller({ text, last }: Lines, refusal: PlainError): Promise<void> {
    const lines = text.split(/(?<=\n)/);
    if (lines.length > 1) {
      await this.#storeLines({ text: lines.splice(0, lines.length >> 1).join(""), last: false });
      return this.#storeLines({ text: lines.join(""), last });
    }
    const label = labelOf(text);
    if (label === undefined) throw failure(refusal.code, refusal.message + this.#kept());
    // The blank line keeps the numbers of those that follow.
    await this.#storeLines({ text: "\n", last });
    this.#tally.skip("too_large", [`${label} (${refusal.message})`]);
  }

  /** A call that has begun is awaited, so that nothing is stored after the import has rejected. */
  async #send<Result>(op: string, args: string): Promise<Result> {
    for (let waits = 0; ; waits++) {
      this.#heedSignal();
      try {
        return await this.#call<Result>(op, args);
      } catch (thrown) {
        if ((thrown as PlainError).code !== "rate_limited" || waits === RATE_WAITS) throw thrown;
      }
      await this.#unlessCancelled(() => new Promise((resolve) => setTimeout(resolve, RATE_WAIT_MS)));
    }
  }

  async #progress(): Promise<void> {
    const [{ imported, skipped }, { total }] = [this.#tally, this.#source];
    this.#told = this.#done;
    this.#tell({ stage: "import", done: this.#done, ...(total !== undefined && { total }), imported, skipped });
    // In Node the engine shares this thread, and timers and signals would wait for the whole import.
    if (typeof setImmediate === "function") await new Promise((resolve) => setImmediate(resolve));
  }

  #kept(): string {
    const { imported } = this.#tally;
    return imported ? ` What came before is kept (${imported} imported), and importing again adds only the rest.` : "";
  }

  #cancelled(): PlainError {
    return failure("cancelled", `The import was cancelled.${this.#kept()}`);
  }

  #heedSignal(): void {
    if (this.#signal?.aborted) throw this.#cancelled();
  }

  #unlessCancelled<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#heedSignal();
    return new Promise((resolve, reject) => {
      const abort = () => reject(this.#cancelled());
      this.#signal?.addEventListener("abort", abort);
      void work()
        .then(resolve, reject)
        .finally(() => this.#signal?.removeEventListener("abort", abort));
    });
  }
}
