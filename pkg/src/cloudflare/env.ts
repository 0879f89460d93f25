// The bindings and variables of a Worker that keeps memories. `http/settings.ts` has those of the HTTP routes.

export interface Env {
  /** One object for each user. */
  PURRSIST: { getByName(name: string): object };
  /** The names of all users. Without it they cannot be listed. */
  PURRSIST_DIRECTORY?: { getByName(name: string): object };
  /** Static assets, with the model under /purrsist-model/. Only the "minilm" embedder needs them. */
  ASSETS?: { fetch(url: string): Promise<Response> };
  /** Only the "workers-ai" embedder needs it. */
  AI?: { run(model: never, input: never): Promise<unknown> };

  /** "minilm" (the default), "workers-ai", "openai" for any compatible endpoint, or "none" for keywords only. */
  PURRSIST_EMBEDDER?: string;
  /** For "workers-ai" and "openai": the model, and the length of its vectors. */
  PURRSIST_EMBEDDER_MODEL?: string;
  PURRSIST_EMBEDDER_DIMENSIONS?: string | number;
  /** For "openai". Default: "https://api.openai.com/v1". */
  PURRSIST_EMBEDDER_BASE_URL?: string;
  PURRSIST_EMBEDDER_API_KEY?: string;

  /** The model that extracts facts. Without it there is no LLM work. */
  PURRSIST_LLM_MODEL?: string;
  /** "openai" (the default) or "anthropic". */
  PURRSIST_LLM_PROVIDER?: string;
  PURRSIST_LLM_BASE_URL?: string;
  PURRSIST_LLM_API_KEY?: string;
  /** Any other `llm` options of `openMemory`, as a JSON object. */
  PURRSIST_LLM_OPTIONS?: string | object;

  /** How long nothing must be added before a memory consolidates, or "never". Default: 15 minutes. */
  PURRSIST_CONSOLIDATE_IDLE_MS?: string | number;
  /** An IANA name. Default: "UTC". */
  PURRSIST_TIME_ZONE?: string;
  /** The largest memory of one user. */
  PURRSIST_MAX_MEMORY_BYTES?: string | number;
  /** The most of the isolate's RAM that one user's index may take. */
  PURRSIST_MAX_INDEX_BYTES?: string | number;
}
