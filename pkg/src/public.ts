// What every entry point exports, besides the three functions that depend on the host.

export { MemoryError } from "./error.js";
export { generateKey } from "./key.js";
export type { KeySource } from "./key.js";
export { keepOpen } from "./keep-open.js";
export type { KeepOpenOptions, OpenMemories } from "./keep-open.js";
export { connectMemory } from "./remote/connect.js";
export type { ConnectOptions } from "./remote/endpoint.js";
export type { AccessToken } from "./remote/request.js";
export { MemoryStore } from "./store/memory.js";
export type { FactsProgress, IndexProgress, Listener, MemoryChange, MemoryEvents, Progress, SyncStatus } from "./events.js";
export type {
  Actor,
  ActorOptions,
  AddOptions,
  AddResult,
  AnyMessage,
  AroundOptions,
  Block,
  BlockChange,
  BlockEdit,
  BlockHistoryOptions,
  BlockLine,
  BlocksOptions,
  Condition,
  Consolidated,
  ConsolidateOptions,
  Content,
  Context,
  ContextOptions,
  Conversation,
  ConversationsOptions,
  CurrentError,
  DeleteOptions,
  Diagnosis,
  DoctorOptions,
  DocumentOptions,
  DocumentResult,
  Edge,
  Ending,
  Entity,
  Erased,
  ErrorCode,
  ErrorSource,
  ExportFormat,
  ExportOptions,
  FailedJob,
  Failure,
  Filter,
  Graph,
  GraphOptions,
  HistoryAction,
  HistoryEntry,
  Hit,
  Item,
  JobKind,
  Kind,
  ListOptions,
  LlmUsage,
  MergedFact,
  MessageInput,
  MovedLine,
  NearestOptions,
  Neighbour,
  Operators,
  Order,
  Page,
  PendingWork,
  Place,
  ProviderItem,
  Query,
  RecordChanges,
  RememberOptions,
  ReplacedValues,
  Retried,
  Reverted,
  RevertOptions,
  Role,
  Safeguards,
  SearchOptions,
  SearchResult,
  Section,
  SignalShare,
  StorePart,
  StoreProblem,
  TimeInput,
  WhyReason,
  WhyResult,
  WindowCache,
  WindowFormat,
  WindowOptions,
} from "./generated/types.js";
export type {
  ImportFormat,
  ImportOptions,
  ImportProgress,
  ImportReport,
  ImportSkipReason,
  ImportSource,
} from "./import/types.js";
export type { CloseOptions, Memory, Stats } from "./memory.js";
export type { Embedder, EmbedKind, ModelProgress, ModelSource, Script } from "./model/embedder.js";
export type { LlmEndpoint, LlmFunction, LlmWithFunction, OpenOptions, StorageOptions } from "./options.js";
export type { Store, StoreBatch, StoreEntry, StoreRange, StoreWrite } from "./store/store.js";
export type { ContextWindow, WindowMessage } from "./window.js";
