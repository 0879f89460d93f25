// The model and the LLM, for the commands that use them, and waiting for their work.

import { existsSync } from "node:fs";

import { MemoryError, toMemoryError } from "../error.js";
import type { Progress } from "../events.js";
import type { Memory } from "../memory.js";
import type { ModelSource } from "../model/embedder.js";
import { MINILM } from "../model/minilm.js";
import { loadModel } from "../model/node.js";
import type { LlmEndpoint } from "../options.js";
import { type Reporter, UsageError, type Values } from "./command.js";
import { interruption, unlessInterrupted } from "./interrupt.js";
import { absolute, type MEMORY, withMemory, withScratch } from "./open.js";
import { jsonObject, oneOf, present } from "./parse.js";
import { counted } from "./terminal.js";

export const REEMBED = {
  reembed: { help: "Replace the vectors if another model made them" },
} as const;

export const LLM = {
  "llm-model": {
    value: "NAME",
    variable: "PURRSIST_LLM_MODEL",
    help: "Turns on facts. The key is $PURRSIST_LLM_API_KEY",
  },
  "llm-base-url": {
    value: "URL",
    variable: "PURRSIST_LLM_BASE_URL",
    variableMustBeFilled: true,
    help: "Its endpoint. Default: the provider's",
  },
  "llm-provider": { value: "NAME", variable: "PURRSIST_LLM_PROVIDER", help: "openai (default) or anthropic" },
  "llm-options": { value: "JSON", variable: "PURRSIST_LLM_OPTIONS", help: "Other settings of the llm option" },
} as const;

/** For the commands that store messages. */
export const WRITING = {
  "no-wait": { help: "End once it is stored, and leave vectors and facts for later" },
  ...REEMBED,
  ...LLM,
} as const;

/** In passages. */
const LONG_BACKLOG = 1000;

type Settings = Values<typeof MEMORY & typeof WRITING>;

export function embedderOf({ embedder = "minilm" }: Settings): ModelSource | false {
  if (embedder === "none") return false;
  if (embedder === "minilm" || embedder === "multilingual") return embedder;
  if (/^https?:\/\//i.test(embedder)) return { url: embedder };
  if (existsSync(absolute(embedder))) return { path: absolute(embedder) };
  throw new UsageError(
    `The embedder ${JSON.stringify(embedder)} is not minilm, multilingual, none, a folder or a URL.`,
  );
}

export async function llmOf(values: Settings): Promise<LlmEndpoint | undefined> {
  const others = jsonObject("llm-options", values["llm-options"]);
  if (others && "apiKey" in others) throw new UsageError("Put the key in PURRSIST_LLM_API_KEY, not in --llm-options.");
  const named = present({
    model: values["llm-model"],
    baseUrl: values["llm-base-url"],
    provider: oneOf("llm-provider", values["llm-provider"], ["openai", "anthropic"]),
  });
  if (!others && Object.keys(named).length === 0) return undefined;
  if (!named.model) throw new UsageError("Name the LLM with --llm-model, or leave out its other settings.");
  const llm = { ...others, ...named, apiKey: process.env.PURRSIST_LLM_API_KEY?.trim() || undefined };
  await withScratch(values, async () => {}, { llm });
  return llm;
}

export const showing =
  ({ progress }: Reporter) =>
  (event: Progress): void => {
    if (event.stage === "index") progress("Making vectors", event.done, event.total);
    if (event.stage === "facts") progress("Finding facts", event.done, event.total);
    if (event.stage === "download" && event.total > 1e6) progress("Downloading the model", event.loaded, event.total);
  };

/** Downloads it if need be. The memory that is opened next shares this instance. */
export function load(source: ModelSource, reporter: Reporter) {
  reporter.progress("Loading the model");
  return loadModel(source, { onProgress: showing(reporter) }).catch((thrown: unknown) => {
    const { code, message } = toMemoryError(thrown, "model_unavailable", "The model did not load");
    throw new MemoryError(code, `${message} --embedder none does without a model.`, { cause: thrown });
  });
}

/** Opening with another model drops every vector, and a forgotten option must not do that to an app's memory. */
export async function guardVectors(madeBy: string | undefined, values: Settings, reporter: Reporter): Promise<void> {
  const source = embedderOf(values);
  if (!source || !madeBy || values.reembed) return;
  const { id } = source === "minilm" ? MINILM : await load(source, reporter);
  if (id === madeBy) return;
  const cure = "Name that model with --embedder, use --embedder none, or replace them with --reembed";
  throw new MemoryError("model_changed", `This memory's vectors were made by ${madeBy}, not ${id}. ${cure}.`);
}

/**
 * Checks the settings, has `write` store its messages with no model in the way, and returns what it returned with the
 * work that is left.
 */
export async function store<Result>(
  call: Reporter & { values: Settings },
  write: (memory: Memory) => Promise<Result>,
): Promise<[Result, () => Promise<void>]> {
  const { values } = call;
  const embedder = !values["no-wait"] && embedderOf(values);
  const llm = values["no-wait"] ? undefined : await llmOf(values);
  interruption();
  const [result, before] = await withMemory(values, async (memory) => {
    const written = await write(memory);
    // Snapshots are only a cache, but no short command would live to make them, and each would open slowly.
    await unlessInterrupted(memory.idle()).catch(() => {});
    return [written, await memory.stats()] as const;
  });

  async function flush(memory: Memory): Promise<void> {
    await unlessInterrupted(memory.flush());
    const { failed, errors } = await memory.stats();
    const cause = errors.findLast(({ source }) => source === "llm");
    if (failed <= before.failed || !cause) return;
    throw new MemoryError(cause.code, `The LLM failed at ${counted(failed - before.failed, "job")}. ${cause.message}`);
  }

  async function finish(): Promise<void> {
    if (!embedder && !llm) return;
    await unlessInterrupted(guardVectors(before.model, values, call));
    if (embedder && before.passages - before.vectors > LONG_BACKLOG) {
      call.note("Keywords work already. The vectors will take a while: Ctrl-C is safe, and --no-wait skips them.");
    }
    if (embedder) await unlessInterrupted(load(embedder, call));
    await withMemory(values, flush, { embedder, llm, onProgress: showing(call) });
  }
  return [result, finish];
}
