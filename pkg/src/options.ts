// The options of `openMemory`, checked and split in two: `Settings`, plain data that can cross to a worker,
// and the app's own functions and objects, which stay where they are.

import { encodeArguments } from "./arguments.js";
import { fields, invalid, isObject, isText, isUrl, refuseUndefined } from "./checks.js";
import { MemoryError } from "./error.js";
import type { Progress } from "./events.js";
import type { LlmSettings } from "./generated/types.js";
import type { KeySource } from "./key.js";
import type { Embedder, ModelSource, ModelTraits } from "./model/embedder.js";
import { type ConnectOptions, parseEndpoint } from "./remote/endpoint.js";
import type { Store } from "./store/store.js";
import type { RelayEndpoint } from "./sync/relay-call.js";
import { parseUser } from "./user.js";

/** An app's own model. It returns the text of the reply, which should be JSON that follows `schema`. */
export type LlmFunction = (request: {
  messages: { role: string; content: string }[];
  schema: unknown;
  maxTokens: number;
  signal: AbortSignal;
}) => Promise<string> | string;

export interface LlmEndpoint extends Omit<LlmSettings, "provider"> {
  provider?: "openai" | "anthropic";
  /** A function is asked before every call, so it can hand out short-lived tokens. */
  apiKey?: string | (() => Promise<string> | string) | undefined;
  fetch?: typeof fetch | undefined;
}

/** An app's own model, with the settings that do not concern HTTP. */
export interface LlmWithFunction extends Omit<LlmSettings, "provider" | "baseUrl" | "model" | "extraBody"> {
  complete: LlmFunction;
}

export interface StorageOptions {
  /** Default: IndexedDB in a browser, SQLite under ./.purrsist in Node. */
  storage?: "memory" | { path: string } | Store | undefined;
}

export interface OpenOptions extends StorageOptions {
  /** One memory is one user, and users share nothing. Default: "default", but `undefined` is refused. */
  user?: string;
  /** Encrypts the store, also one that has no key yet. Make it with `generateKey`. `undefined` is refused. */
  key?: KeySource;
  /** The key that `key` replaces, in the store and on the relay. */
  previousKey?: KeySource | undefined;
  /** Keeps this memory alike on all of the user's devices, by way of a relay that cannot read it. It needs `key`. */
  sync?: ConnectOptions | undefined;
  /** Default: "minilm". `false` searches by keywords alone. */
  embedder?: ModelSource | Embedder | false | undefined;
  /** The most workers that embed a large backlog with the built-in model. 0 starts none. Default: by the device. */
  embeddingWorkers?: number | undefined;
  /** How the vectors of a large memory are searched. Default: "auto", which builds HNSW only where a scan would miss. */
  vectorIndex?: "auto" | "scan" | "hnsw" | undefined;
  /** How much of what searches have read is kept in RAM for the next ones. Default: 3,000,000. */
  cacheBytes?: number | undefined;
  /** With an LLM, facts are extracted in the background. */
  llm?: LlmEndpoint | LlmFunction | LlmWithFunction | undefined;
  /** When the memory consolidates by itself. Default: after 15 minutes with nothing added. */
  consolidate?: false | { idleMs?: number | undefined } | undefined;
  /** An IANA name such as "Asia/Shanghai". Default: the host's. */
  timeZone?: string | undefined;
  /** Runs `doctor({ repair: true })` first, for a store that is too damaged to open. */
  repair?: boolean | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}

export type StorageSetting = "default" | "memory" | "app" | { path: string };

export interface Settings {
  user: string;
  storage: StorageSetting;
  /** With an `id`, the embedder is the app's own, and the engine checks it. */
  embedder: false | ModelSource | ModelTraits;
  embeddingWorkers: number | undefined;
  /** For the engine, which checks them. */
  index: Pick<OpenOptions, "vectorIndex" | "cacheBytes">;
  /** For the engine, which checks it. Never holds the key. */
  llm: object | undefined;
  /** How long nothing must be added before the memory consolidates. Absent if it never does by itself. */
  idleMs: number | undefined;
  timeZone: string | undefined;
  repair?: boolean;
  syncs?: boolean;
  keys?: { key: string; previousKey: string | undefined };
}

export interface AppParts {
  store?: Store | undefined;
  keys?: { key: unknown; previousKey: unknown } | undefined;
  relay?: RelayEndpoint | undefined;
  embedder?: Embedder | undefined;
  llm?: LlmFunction | Pick<LlmEndpoint, "apiKey" | "fetch"> | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}

const MAX_EMBEDDING_WORKERS = 32;
const IDLE_MS = 15 * 60_000;
/** The longest that a timer can wait: nearly 25 days. */
export const MAX_IDLE_MS = 2 ** 31 - 1;
const HTTP_ONLY = ["provider", "baseUrl", "model", "apiKey", "fetch", "extraBody"] as const;

export function parseOpenOptions(options: unknown): [Settings, AppParts] {
  const given = fields(options, "options", [
    "user",
    "storage",
    "key",
    "previousKey",
    "sync",
    "embedder",
    "embeddingWorkers",
    "vectorIndex",
    "cacheBytes",
    "llm",
    "consolidate",
    "timeZone",
    "repair",
    "onProgress",
  ]);
  refuseUndefined(given, "user", "user", 'to open the shared memory "default"');
  const { user = "default", timeZone, repair = false, onProgress, vectorIndex, cacheBytes } = given;
  if (typeof repair !== "boolean") invalid("repair must be true or false.");
  if (timeZone !== undefined && typeof timeZone !== "string") invalid('timeZone must be a name such as "UTC".');
  if (onProgress !== undefined && typeof onProgress !== "function") invalid("onProgress must be a function.");
  const [storage, store] = parseStorage(given.storage);
  const [embedder, ownEmbedder] = parseEmbedder(given.embedder);
  const embeddingWorkers = parseWorkers(given.embeddingWorkers);
  const [llm, ownLlm] = parseLlm(given.llm);
  const { key, previousKey, sync } = given;
  const keys = "key" in given ? { key, previousKey } : undefined;
  if (!keys && (sync !== undefined || previousKey !== undefined)) {
    throw new MemoryError("missing_key", `${sync ? "sync" : "previousKey"} needs a key. Make one with generateKey().`);
  }
  const relay = sync === undefined ? undefined : parseSync(sync, parseUser(user));
  return [
    {
      user: parseUser(user),
      storage,
      embedder,
      embeddingWorkers,
      index: JSON.parse(encodeArguments({ vectorIndex, cacheBytes })) as Settings["index"],
      llm,
      idleMs: parseIdle(given.consolidate),
      timeZone,
      repair,
      syncs: relay !== undefined,
    },
    { store, keys, relay, embedder: ownEmbedder, llm: ownLlm, onProgress: onProgress as AppParts["onProgress"] },
  ];
}

export function parseStorageOptions(options: unknown): [StorageSetting, Store?] {
  return parseStorage(fields(options, "options", ["storage"]).storage);
}

function parseSync(sync: unknown, user: string): RelayEndpoint {
  // The secret acts for any user, so it must name one. A token, which is a JWT, names its own.
  const isSecret = isObject(sync) && typeof sync.token === "string" && sync.token.split(".").length !== 3;
  const { address, ...rest } = parseEndpoint(isSecret ? { user, ...sync } : sync, "sync");
  return { url: address("sync"), ...rest };
}

function parseStorage(storage: unknown): [StorageSetting, Store?] {
  if (storage === undefined) return ["default"];
  if (storage === "memory") return [storage];
  if (isObject(storage)) {
    const missing = ["get", "scan", "commit"].filter((method) => typeof storage[method] !== "function");
    if (missing.length === 0) return ["app", storage as unknown as Store];
    if (missing.length < 3) invalid(`storage is not a Store: it lacks ${missing.join(" and ")}.`);
    const { path } = fields(storage, "storage", ["path"]);
    if (isText(path)) return [{ path }];
  }
  return invalid('storage must be "memory", { path: "folder" } or a Store.');
}

function parseEmbedder(embedder: unknown = "minilm"): [Settings["embedder"], Embedder?] {
  if (embedder === false || embedder === "minilm" || embedder === "multilingual") return [embedder];
  if (isObject(embedder) && "embed" in embedder) {
    const { id, dimensions, scripts, baseline, embed } = embedder;
    if (!isText(id)) invalid("embedder.id must be a non-empty string that changes whenever its vectors do.");
    if (typeof dimensions !== "number" || !Number.isInteger(dimensions) || dimensions < 1) {
      invalid("embedder.dimensions must be a positive integer.");
    }
    if (typeof embed !== "function") invalid("embedder.embed must be a function.");
    if (Array.isArray(scripts) && scripts.length === 0) invalid("embedder.scripts must not be empty.");
    return [plain("embedder", { id, dimensions, scripts, baseline }), embedder as unknown as Embedder];
  }
  if (isObject(embedder) && !("id" in embedder)) {
    const { url, path } = fields(embedder, "embedder", ["url", "path"]);
    if (isText(path) && url === undefined) return [{ path }];
    if (isUrl(url) && path === undefined) return [{ url: absolute(url) }];
  }
  return invalid('embedder must be "minilm", "multilingual", false, { url }, { path } or { id, dimensions, embed }.');
}

function parseWorkers(count: unknown): number | undefined {
  if (count === undefined) return count;
  if (typeof count === "number" && Number.isInteger(count) && count >= 0 && count <= MAX_EMBEDDING_WORKERS)
    return count;
  return invalid(`embeddingWorkers must be a whole number from 0 to ${MAX_EMBEDDING_WORKERS}.`);
}

function parseIdle(consolidate: unknown): number | undefined {
  if (consolidate === false) return undefined;
  if (consolidate !== undefined && !isObject(consolidate)) invalid("consolidate must be false or { idleMs }.");
  const { idleMs = IDLE_MS } = fields(consolidate, "consolidate", ["idleMs"]);
  if (typeof idleMs === "number" && Number.isInteger(idleMs) && idleMs >= 0 && idleMs <= MAX_IDLE_MS) return idleMs;
  return invalid(`consolidate.idleMs must be a whole number from 0 to ${MAX_IDLE_MS}.`);
}

function parseLlm(llm: unknown): [Settings["llm"], AppParts["llm"]?] {
  if (llm === undefined) return [undefined];
  if (typeof llm === "function") return [{ provider: "function" }, llm as LlmFunction];
  if (!isObject(llm) || llm.provider === "function") {
    invalid("llm must be { provider, model, … }, { complete, … } or a function.");
  }
  if (llm.complete !== undefined) {
    const { complete, ...rest } = llm;
    if (typeof complete !== "function") invalid("llm.complete must be a function that returns the reply's text.");
    const stray = HTTP_ONLY.find((name) => rest[name] !== undefined);
    if (stray) invalid(`llm.${stray} is for an endpoint. Leave it out, or leave out llm.complete.`);
    return [plain("llm", { ...rest, provider: "function" }), complete.bind(llm) as LlmFunction];
  }
  refuseUndefined(llm, "baseUrl", "llm.baseUrl", "to use the provider's own service");
  const { apiKey, fetch, ...rest } = llm;
  if (![undefined, "openai", "anthropic"].includes(rest.provider as string)) {
    invalid('llm.provider must be "openai" or "anthropic". For a server that is compatible with one, add baseUrl.');
  }
  if (!["undefined", "string", "function"].includes(typeof apiKey)) {
    invalid("llm.apiKey must be a string or a function that returns one.");
  }
  if (fetch !== undefined && typeof fetch !== "function") invalid("llm.fetch must be a function.");
  if (isUrl(rest.baseUrl)) rest.baseUrl = absolute(rest.baseUrl);
  return [plain("llm", rest), { apiKey, fetch } as LlmEndpoint];
}

/** A copy that can cross to a worker, of what the engine will check. */
function plain<Shape>(name: string, value: object): Shape {
  return (JSON.parse(encodeArguments({ [name]: value })) as Record<string, Shape>)[name]!;
}

/** Resolves against the page, because a worker would resolve against its own script. */
function absolute(url: string | URL): string {
  try {
    return new URL(url, globalThis.document?.baseURI ?? globalThis.location?.href).href;
  } catch {
    return String(url); // Whoever uses it explains what is wrong with it.
  }
}
