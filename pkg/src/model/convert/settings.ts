// What a published model's configuration files say of it, and whether the encoder can run it.

import { MemoryError } from "../../error.js";
import type { Manifest } from "../converted.js";
import { readJson, readOptionalJson, type Source, unusable } from "./source.js";

export type Shape = Omit<Manifest["shape"], "wordBits">;

interface Config {
  model_type?: string;
  hidden_act?: string;
  position_embedding_type?: string;
  hidden_size: number;
  intermediate_size: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  max_position_embeddings: number;
  layer_norm_eps?: number;
}

type Prefixes = Manifest["prefixes"];
/** The prefixes that the user gave. */
type Chosen = Record<keyof Prefixes, string | undefined>;

export interface ModelSettings {
  shape: Shape;
  prefixes: Prefixes;
  /** Text is put in lower case before the tokenizer sees it. */
  lowerCase: boolean;
}

const LONGEST_WINDOW = 512;

export async function readSettings(source: Source, chosen: Chosen): Promise<ModelSettings> {
  const config = await readJson<Config>(source, "config.json");
  const { model_type: type, hidden_act: activation = "gelu", position_embedding_type: positions = "absolute" } = config;
  if (type !== "bert") unusable(`its model_type is ${JSON.stringify(type)}, not "bert"`);
  if (!activation.startsWith("gelu")) unusable(`its hidden_act is "${activation}", not GELU`);
  if (positions !== "absolute") unusable(`its positions are "${positions}", not absolute`);
  const sentence = await readOptionalJson<{ max_seq_length?: number; do_lower_case?: boolean }>(
    source,
    "sentence_bert_config.json",
  );
  const counts = {
    dimensions: config.hidden_size,
    intermediate: config.intermediate_size,
    layers: config.num_hidden_layers,
    heads: config.num_attention_heads,
    window: Math.min(sentence?.max_seq_length ?? Infinity, config.max_position_embeddings, LONGEST_WINDOW),
  };
  if (!Object.values(counts).every((count) => Number.isInteger(count) && count > 0 && count < 2 ** 31)) {
    unusable("its config.json lacks a size");
  }
  const prefixes = await readPrefixes(source, chosen);
  const shape = { ...counts, epsilon: config.layer_norm_eps ?? 1e-12, pooling: await readPooling(source, prefixes) };
  return { shape, prefixes, lowerCase: sentence?.do_lower_case === true };
}

async function readPooling(source: Source, prefixes: Prefixes): Promise<Shape["pooling"]> {
  const modules = (await readOptionalJson<{ type: string }[]>(source, "modules.json")) ?? [];
  const other = modules.find(({ type }) => !/\.(Transformer|Pooling|Normalize)$/.test(type));
  if (other) unusable(`it has a module of type ${other.type}`);
  const pooling = await readOptionalJson<Record<string, unknown>>(source, "1_Pooling/config.json");
  if (!pooling) return "mean";
  if (pooling.include_prompt === false && (prefixes.query || prefixes.passage)) {
    unusable("its include_prompt is false, and the encoder cannot leave a prefix out of the pooling");
  }
  const modes = Object.keys(pooling).filter((key) => key.startsWith("pooling_mode_") && pooling[key] === true);
  const mode = modes.join(" and ") || pooling.pooling_mode;
  if (mode === "pooling_mode_mean_tokens" || mode === "mean") return "mean";
  if (mode === "pooling_mode_cls_token" || mode === "cls") return "cls";
  return unusable(`it pools by ${mode}, not by the mean or the first token`);
}

/** The user's, else the prompts that sentence-transformers takes for a query and for a document, else the family's. */
async function readPrefixes(source: Source, chosen: Chosen): Promise<Prefixes> {
  type File = { prompts?: Record<string, string> | null; default_prompt_name?: string | null };
  const file = await readOptionalJson<File>(source, "config_sentence_transformers.json");
  // A model that has no prompts is saved with empty ones.
  const prompts = new Map(Object.entries(file?.prompts ?? {}).filter(([, text]) => text));
  const first = (...names: string[]) =>
    [...names, file?.default_prompt_name ?? ""].map((name) => prompts.get(name)).find(Boolean);
  const [query, passage] = [first("query"), first("document", "passage", "corpus")];
  if (prompts.size > 0 && (query ?? passage ?? chosen.query ?? chosen.passage) === undefined) {
    const listed = JSON.stringify(Object.fromEntries(prompts)).slice(0, 1000);
    const cure = "Choose with --query-prefix and --passage-prefix, which may be empty";
    throw new MemoryError(
      "invalid_argument",
      `The model does not say which of its prompts are for search: ${listed}. ${cure}.`,
    );
  }
  const known = knownPrefixes(source.name);
  return { query: chosen.query ?? query ?? known.query, passage: chosen.passage ?? passage ?? known.passage };
}

/** The E5 family was trained with these, and its files do not say so. A folder's name may begin with the owner's. */
function knownPrefixes(name: string): Prefixes {
  return /(^|_|--)(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?$/i.test(name)
    ? { query: "query: ", passage: "passage: " }
    : { query: "", passage: "" };
}
