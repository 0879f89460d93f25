// The Worker's variables, as the options of `openMemory` that they stand for.

import { MemoryError, revive } from "../../error.js";
import { newHandle } from "../../host/handle.js";
import { zoneOffsets } from "../../host/time-zone.js";
import type { Embedder, ModelSource } from "../../model/embedder.js";
import { type AppParts, MAX_IDLE_MS, type OpenOptions, parseOpenOptions, type Settings } from "../../options.js";
import type { Env } from "../env.js";
import { openAiEmbedder, workersAiEmbedder } from "./embedders.js";

type Variable = Extract<keyof Env, `PURRSIST_${string}`>;

/** A tenth of what a Durable Object can store. */
const MAX_MEMORY_BYTES = 1_000_000_000;
/** What the isolate's 128 MB leave beside the built-in model, and beside a converted one. `npm run bench:worker` measures the peak. */
const MAX_INDEX_BYTES = { minilm: 44_000_000, converted: 24_000_000 };

export interface ObjectSettings {
  options: OpenOptions;
  settings: Settings;
  parts: AppParts;
  maxBytes: number;
  maxIndexBytes: number;
}

/** The engine's wasm must be loaded. `maxBytes` is the default size of a memory. */
export function readSettings(env: Env, maxBytes = MAX_MEMORY_BYTES): ObjectSettings {
  const timeZone = text(env, "PURRSIST_TIME_ZONE") ?? "UTC";
  blame("PURRSIST_TIME_ZONE", () => zoneOffsets(timeZone));
  const options = { embedder: embedder(env), llm: llm(env), consolidate: consolidate(env), timeZone } as OpenOptions;
  const [settings, parts] = parseOpenOptions(options);
  const isConverted = options.embedder !== "minilm" && options.embedder !== false && !parts.embedder;
  return {
    options,
    settings,
    parts,
    maxBytes: count(env, "PURRSIST_MAX_MEMORY_BYTES", maxBytes),
    maxIndexBytes: count(env, "PURRSIST_MAX_INDEX_BYTES", MAX_INDEX_BYTES[isConverted ? "converted" : "minilm"]),
  };
}

function embedder(env: Env): Embedder | ModelSource | false {
  const kind = text(env, "PURRSIST_EMBEDDER") ?? "minilm";
  if (kind === "minilm" || kind === "multilingual") return kind;
  if (kind.startsWith("/")) return { path: kind };
  if (kind === "none") return false;
  if (kind !== "workers-ai" && kind !== "openai") {
    wrong("PURRSIST_EMBEDDER", '"minilm", "multilingual", "workers-ai", "openai", "none" or a path among the assets');
  }
  const model = text(env, "PURRSIST_EMBEDDER_MODEL") ?? wrong("PURRSIST_EMBEDDER_MODEL", "the name of a model");
  const space = { id: `${kind}/${model}`, dimensions: count(env, "PURRSIST_EMBEDDER_DIMENSIONS") };
  blame("PURRSIST_EMBEDDER_MODEL", () => tryEngine(undefined, { ...space, dimensions: 1 }));
  blame("PURRSIST_EMBEDDER_DIMENSIONS", () => tryEngine(undefined, space));
  if (kind === "workers-ai") {
    const ai = env.AI ?? wrong("PURRSIST_EMBEDDER", "another embedder, or bind Workers AI as AI");
    return { ...space, embed: workersAiEmbedder(ai, model) };
  }
  const base = text(env, "PURRSIST_EMBEDDER_BASE_URL") ?? "https://api.openai.com/v1";
  if (!/^https?:\/\//i.test(base) || !URL.canParse(base)) wrong("PURRSIST_EMBEDDER_BASE_URL", "an http or https URL");
  return { ...space, embed: openAiEmbedder(base, model, key(env, "PURRSIST_EMBEDDER_API_KEY")) };
}

function llm(env: Env): object | undefined {
  const named = (
    [
      ["PURRSIST_LLM_MODEL", "model", text],
      ["PURRSIST_LLM_PROVIDER", "provider", text],
      ["PURRSIST_LLM_BASE_URL", "baseUrl", text],
      ["PURRSIST_LLM_API_KEY", "apiKey", key],
    ] as const
  ).filter(([name]) => text(env, name) !== undefined);
  if (named.length === 0) return undefined;
  if (named[0]![1] !== "model") wrong("PURRSIST_LLM_MODEL", "the name of a model, or unset the other PURRSIST_LLM_*");
  // The variables join one at a time, so the one that spoils the option is known.
  let option = {};
  for (const [name, field, read] of named) option = checkLlm(name, { ...option, [field]: read(env, name) });
  return checkLlm("PURRSIST_LLM_OPTIONS", { ...object(env, "PURRSIST_LLM_OPTIONS"), ...option });
}

function checkLlm(name: Variable, option: object): object {
  blame(name, () => tryEngine(parseOpenOptions({ llm: option })[0].llm));
  return option;
}

/** The rules for an LLM and an embedder are the engine's. It checks both without a store. */
function tryEngine(option: Settings["llm"], space?: Pick<Embedder, "id" | "dimensions">): void {
  const handle = newHandle({ embedder: false, llm: option }, () => 0);
  try {
    if (space) handle.start("useEmbedder", JSON.stringify(space), new Uint8Array(), Date.now());
  } finally {
    handle.free();
  }
}

function consolidate(env: Env): OpenOptions["consolidate"] {
  const given = text(env, "PURRSIST_CONSOLIDATE_IDLE_MS");
  if (given === undefined) return undefined;
  if (given === "never") return false;
  const idleMs = Number(given);
  return Number.isInteger(idleMs) && idleMs >= 0 && idleMs <= MAX_IDLE_MS
    ? { idleMs }
    : wrong("PURRSIST_CONSOLIDATE_IDLE_MS", `"never" or a whole number from 0 to ${MAX_IDLE_MS}`);
}

function text(env: Env, name: Variable): string | undefined {
  const value = env[name] ?? "";
  return (typeof value === "string" ? value : JSON.stringify(value)).trim() || undefined;
}

function key(env: Env, name: Variable): string | undefined {
  const value = text(env, name);
  return /[^ -~]/.test(value ?? "") ? wrong(name, "printable ASCII on one line") : value;
}

function count(env: Env, name: Variable, otherwise?: number): number {
  const value = Number(text(env, name) ?? otherwise);
  return Number.isSafeInteger(value) && value > 0 ? value : wrong(name, "a whole number above 0");
}

function object(env: Env, name: Variable): object {
  const json = text(env, name) ?? "{}";
  try {
    if (json.startsWith("{")) return JSON.parse(json) as object;
  } catch {
    // Refused below.
  }
  return wrong(name, "a JSON object");
}

/** Not `invalid_argument`, which would blame the caller. */
function wrong(name: Variable, what: string): never {
  throw new MemoryError("not_configured", `This Worker's ${name} is missing or wrong. Make it ${what}.`);
}

/** Runs a check of `openMemory`'s, and names the variable if it fails. */
function blame(name: Variable, check: () => unknown): void {
  try {
    check();
  } catch (thrown) {
    const error = revive(thrown, "internal", `${name} could not be checked`);
    if (error.code === "internal") throw error;
    throw new MemoryError("not_configured", `This Worker's ${name} is wrong: ${error.message}`);
  }
}
