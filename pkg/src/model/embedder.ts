// What the rest of the package knows of a model.

export const SCRIPTS = [
  "latin",
  "greek",
  "cyrillic",
  "arabic",
  "hebrew",
  "devanagari",
  "thai",
  "hangul",
  "kana",
  "han",
  "other",
] as const;

export type Script = (typeof SCRIPTS)[number];

/** Whether a text is searched with, or stored. Some models mark the two differently. */
export type EmbedKind = "query" | "passage";

/** Turns texts into vectors. The bundled model is one, and an app can bring its own. */
export interface Embedder {
  /** Names the vector space. Vectors with different ids are never compared. */
  id: string;
  dimensions: number;
  /** The scripts that the model can read. Text in others is found by keywords. Default: all. */
  scripts?: readonly Script[] | undefined;
  /** The mean cosine of unrelated sentences, from -0.5 to 0.95. */
  baseline?: number | undefined;
  embed(texts: string[], options?: { kind: EmbedKind }): Promise<ArrayLike<number>[]> | ArrayLike<number>[];
}

/** What the engine is told of an embedder. */
export type ModelTraits = Omit<Embedder, "embed">;

/** Where the model comes from. `url` and `path` name a folder that `purrsist model` wrote. */
export type ModelSource = "minilm" | "multilingual" | { url: string } | { path: string };

export interface ModelProgress {
  stage: "download";
  file: string;
  /** Bytes of this file. */
  loaded: number;
  total: number;
}

export interface LoadOptions {
  onProgress?: ((progress: ModelProgress) => void) | undefined;
  /** Called once, when the network turns out to be needed. */
  onDownload?: (() => void) | undefined;
  /** Ends this caller's wait. The load itself ends when nobody waits for it. */
  signal?: AbortSignal | undefined;
  /** Fail rather than download. */
  cachedOnly?: boolean | undefined;
  /** How long a download may go without a byte. The default is 30 s. */
  stallMs?: number | undefined;
}
