// The constructor's config as options of `openMemory`. What would change results and cannot be honoured is refused.

import { invalid, isObject } from "../../checks.js";
import { toMemoryError } from "../../error.js";
import { type OpenOptions, parseOpenOptions } from "../../options.js";
import { MemoryStore } from "../../store/memory.js";
import { type Fields, fields, flag, unsupported } from "../fields.js";
import { parseEmbedder, parseLlm, provided } from "./providers.js";

export interface Config {
  collection: string;
  storage: OpenOptions["storage"];
  hasLlm: boolean;
  showsHistory: boolean;
  /** The options of every memory, but for its user and storage. */
  options(): Promise<OpenOptions>;
}

const NO_GRAPH = "Leave it out: search follows purrsist's own entity graph unasked.";
const REFUSED = {
  graphStore: NO_GRAPH,
  enableGraph: NO_GRAPH,
  reranker: "Leave it out: every search is ranked by several signals.",
  customPrompt: "Say what to extract in customInstructions, without a format for the answer.",
};
const KNOWN = [
  "llm",
  "embedder",
  "vectorStore",
  "customInstructions",
  "disableHistory",
  "historyDbPath",
  "historyStore",
  "version",
  "purrsist",
] as const;

export function parseConfig(config: unknown = {}): Config {
  if (!isObject(config)) invalid("config must be an object.");
  const rest = { ...config };
  for (const [name, cure] of Object.entries(REFUSED)) {
    if (rest[name]) unsupported(name, cure);
    delete rest[name];
  }
  const given = fields(rest, KNOWN);
  const { purrsist = {}, vectorStore = {}, historyStore = {}, customInstructions } = given;
  if (!isObject(purrsist) || "user" in purrsist) invalid("purrsist must hold options of openMemory, other than user.");
  for (const name of ["llm", "embedder"] as const) {
    if (given[name] !== undefined && purrsist[name] !== undefined)
      invalid(`Give ${name} or purrsist.${name}, not both.`);
  }
  const [history] = provided("historyStore", historyStore, "sqlite");
  if (history !== "sqlite" && history !== "memory") {
    unsupported(`the historyStore ${JSON.stringify(history)}`, "Leave it out: history is stored with each memory.");
  }
  const { collection, storage, dimension } = parseVectorStore(vectorStore, purrsist.storage);
  const named = given.llm === undefined || given.llm === false ? undefined : parseLlm(given.llm);
  const llm = withInstructions(purrsist.llm ?? named, customInstructions);
  const options = { ...purrsist, llm } as OpenOptions;
  parseOpenOptions(options);

  const makeEmbedder = given.embedder === undefined ? undefined : parseEmbedder(given.embedder, dimension);
  let making: Promise<OpenOptions["embedder"]> | undefined;
  return {
    collection,
    storage,
    hasLlm: llm !== undefined,
    showsHistory: !flag("disableHistory", given.disableHistory),
    async options() {
      making ??= makeEmbedder?.().catch((thrown: unknown) => {
        making = undefined;
        throw toMemoryError(thrown, "embedder_failed", "The embedder failed. Check embedder.config");
      });
      return { ...options, embedder: (await making) ?? options.embedder };
    },
  };
}

function withInstructions(llm: unknown, instructions: unknown): unknown {
  if (instructions === undefined) return llm;
  if (typeof instructions !== "string") invalid("customInstructions must be a string.");
  if (llm === undefined) invalid("customInstructions guide an LLM, and there is none. Give llm, or leave them out.");
  return { ...(typeof llm === "function" ? { complete: llm } : (llm as Fields)), instructions };
}

function parseVectorStore(given: unknown, own: unknown) {
  const [provider, config] = provided("vectorStore", given, "memory");
  if (provider !== "memory") {
    const cure = "Leave it out, and bring its memories with copyFromMem0. purrsist.storage says where they go.";
    unsupported(`the vectorStore ${JSON.stringify(provider)}`, cure);
  }
  const { collectionName = "memories", dimension, dbPath } = fields(config, ["collectionName", "dimension", "dbPath"]);
  if (typeof collectionName !== "string") invalid("collectionName must be a string.");
  if (dbPath !== undefined && (typeof dbPath !== "string" || dbPath === "")) invalid("dbPath must be a path.");
  if (dbPath !== undefined && own !== undefined) invalid("Give dbPath or purrsist.storage, not both.");
  // "memory" would last only while a user's memory is open, and those that are not in use get closed.
  const lasting = dbPath === ":memory:" || own === "memory" ? new MemoryStore() : own;
  const storage = lasting ?? (dbPath === undefined ? undefined : { path: `${dbPath}.purrsist` });
  return { collection: collectionName, storage: storage as OpenOptions["storage"], dimension };
}
