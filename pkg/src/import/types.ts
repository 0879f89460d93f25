// What `Memory.import` takes and gives. docs/import.md describes it.

export type ImportSource =
  string | Blob | ArrayBuffer | Uint8Array | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

export type ImportFormat =
  | "chatgpt"
  | "claude"
  | "gemini"
  | "open-webui"
  | "sillytavern"
  | "claude-code"
  | "codex"
  | "messages"
  | "mem0"
  | "kindle"
  | "purrsist";

export interface ImportOptions {
  /** Aborting rejects with `cancelled`. What was stored stays, and the same import finishes the job. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: ImportProgress) => unknown) | undefined;
  /** The scope to import into. */
  scope?: string | undefined;
  /** Refuses a file of any other format. */
  format?: ImportFormat | undefined;
  /** Whose records to take from a file of Mem0, Claude or Open WebUI that has several users. */
  fromUser?: string | undefined;
  /** `true` queues the messages for the LLM to extract facts. `false` keeps them from it for good. By default, they wait for `extractFacts`. */
  infer?: boolean | undefined;
}

/** `done` of `total` bytes have been read. A stream has no total. */
export interface ImportProgress {
  stage: "import";
  done: number;
  total?: number;
  imported: number;
  skipped: number;
}

export type ImportSkipReason =
  | "already_here"
  | "erased"
  | "other_branch"
  | "other_user"
  | "hidden"
  | "no_text"
  | "too_large"
  | "invalid"
  | "unreadable"
  | "unreadable_time"
  | "outdated";

export interface ImportReport {
  format: ImportFormat;
  imported: number;
  skipped: number;
  /** Why records were skipped, the most common reason first, each with up to three examples. */
  reasons: { reason: ImportSkipReason; count: number; examples: string[] }[];
  /** What else was left out, in sentences, such as the other pages of a paged result. */
  notes?: string[];
}
