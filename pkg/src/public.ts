// What every entry point exports, besides the three functions that depend on the host.

export { MemoryError } from "./error.js";
export { connectMemory } from "./remote/connect.js";
export type { ConnectOptions } from "./remote/connect.js";
export { MemoryStore } from "./store/memory.js";
export type { Change, FactsProgress, IndexProgress, Listener, MemoryEvents, Progress } from "./events.js";
export type {
  ActorOptions,
  AddOptions,
  AddResult,
  AroundOptions,
  Block,
  BlockChange,
  BlockEdit,
  BlockLine,
  BlocksOptions,
  Changes,
  Consolidated,
  ConsolidateOptions,
  Context,
  ContextOptions,
  Conversation,
  ConversationsOptions,
  DeleteOptions,
  Diagnosis,
  DoctorOptions,
  Entity,
  DocumentOptions,
  DocumentResult,
  Erased,
  ExportFormat,
  ExportOptions,
  Place,
  Section,
  ErrorCode,
  FailedJob,
  Filter,
  Graph,
  GraphOptions,
  HistoryEntry,
  Hit,
  Item,
  ListOptions,
  MessageInput,
  NearestOptions,
  Neighbour,
  Page,
  Query,
  RememberOptions,
  Retried,
  Reverted,
  RevertOptions,
  SearchOptions,
  SearchResult,
  Why,
  ContextWindow,
  WindowFormat,
  WindowOptions,
} from "./generated/types.js";
export type { ImportFormat, ImportOptions, ImportProgress, ImportReport, ImportSource } from "./import/types.js";
export type { Memory, Stats } from "./memory.js";
export type { Embedder, EmbedKind, ModelProgress, ModelSource, Script } from "./model/embedder.js";
export type { LlmEndpoint, LlmFunction, LlmWithFunction, OpenOptions, StorageOptions } from "./options.js";
export type { Batch, Entry, Range, Store, Write } from "./store/store.js";
export type { WindowIn, WindowMessage } from "./window.js";
