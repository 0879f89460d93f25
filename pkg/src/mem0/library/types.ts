// What the class takes and returns, under the names that `mem0ai/oss` exports.

import type { OpenOptions } from "../../options.js";

/** Mem0's own types are this loose, and code that was written against them must still compile. */
// oxlint-disable-next-line typescript/no-explicit-any
type Loose = Record<string, any>;

export interface ProviderConfig {
  provider: string;
  config?: Loose;
}

export interface MemoryConfig {
  /** With none, or `false`, no LLM is called, and messages are kept word for word. */
  llm?: ProviderConfig | false;
  /** By default, the built-in model. */
  embedder?: ProviderConfig;
  vectorStore?: ProviderConfig;
  customInstructions?: string;
  disableHistory?: boolean;
  historyDbPath?: string;
  historyStore?: ProviderConfig;
  version?: string;
  /** Options of `openMemory`, in place of what the other settings map to. */
  purrsist?: Omit<OpenOptions, "user">;
}

/** A message as any provider returns it. Its other fields, such as `tool_calls`, are kept with it. */
export interface Message extends Loose {
  role?: string;
  content?: string | object | null;
}

export interface Entity {
  userId?: string;
  agentId?: string;
  runId?: string;
}

/** Any key but the three ids, `createdAt`, `AND`, `OR` and `NOT` is one of the metadata. */
export interface SearchFilters extends Loose {
  user_id?: string;
  agent_id?: string;
  run_id?: string;
}

export interface AddMemoryOptions extends Entity {
  metadata?: Loose;
  filters?: SearchFilters;
  infer?: boolean;
  /** The last day on which it is found, as YYYY-MM-DD in UTC. */
  expirationDate?: string | null;
}

export interface GetAllMemoryOptions extends Entity {
  filters?: SearchFilters;
  topK?: number;
  /** Version 2's name for `topK`. */
  limit?: number;
  showExpired?: boolean;
}

export interface SearchMemoryOptions extends GetAllMemoryOptions {
  threshold?: number;
  explain?: boolean;
  rerank?: boolean;
}

export interface UpdateMemoryOptions {
  text?: string;
  /** An older name for `text`. */
  data?: string;
  /** Laid over the old. */
  metadata?: Loose;
  expirationDate?: string | null;
}

export type DeleteAllMemoryOptions = Entity;

export interface MemoryItem {
  id: string;
  memory: string;
  hash?: string;
  createdAt?: string;
  updatedAt?: string | undefined;
  score?: number;
  score_details?: Loose;
  metadata?: Loose;
  user_id?: string;
  agent_id?: string;
  run_id?: string;
  attributedTo?: string;
}

export interface SearchResult {
  results: MemoryItem[];
}

export interface HistoryRow {
  id: number;
  memory_id: string;
  previous_value: string | null;
  new_value: string | null;
  action: string;
  created_at: string;
  updated_at: string | null;
  is_deleted: number;
}
