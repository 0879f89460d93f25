// What the rest of the package knows of a model.

/** Turns texts into vectors. The bundled model is one, and an app can bring its own. */
export interface Embedder {
  /** Names the vector space. Vectors with different ids are never compared. */
  id: string;
  dimensions: number;
  embed(texts: string[]): Promise<ArrayLike<number>[]> | ArrayLike<number>[];
}

/** Where the model comes from. `url` and `path` name a folder laid out like its Hugging Face repository. */
export type ModelSource = "minilm" | { url: string } | { path: string };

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
