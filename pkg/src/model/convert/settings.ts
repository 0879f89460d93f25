// What a published model's configuration files say of it, and whether the encoder can run it.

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

const LONGEST_WINDOW = 512;

export async function readShape(source: Source): Promise<Shape> {
  const config = await readJson<Config>(source, "config.json");
  const { model_type: type, hidden_act: activation = "gelu", position_embedding_type: positions = "absolute" } = config;
  if (type !== "bert") unusable(`its model_type is ${JSON.stringify(type)}, not "bert"`);
  if (!activation.startsWith("gelu")) unusable(`its hidden_act is "${activation}", not GELU`);
  if (positions !== "absolute") unusable(`its positions are "${positions}", not absolute`);
  const sentence = await readOptionalJson<{ max_seq_length?: number }>(source, "sentence_bert_config.json");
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
  return { ...counts, epsilon: config.layer_norm_eps ?? 1e-12, pooling: await readPooling(source) };
}

async function readPooling(source: Source): Promise<Shape["pooling"]> {
  const modules = (await readOptionalJson<{ type: string }[]>(source, "modules.json")) ?? [];
  const other = modules.find(({ type }) => !/\.(Transformer|Pooling|Normalize)$/.test(type));
  if (other) unusable(`it has a module of type ${other.type}`);
  const pooling = await readOptionalJson<Record<string, unknown>>(source, "1_Pooling/config.json");
  if (!pooling) return "mean";
  const modes = Object.keys(pooling).filter((key) => key.startsWith("pooling_mode_") && pooling[key] === true);
  const mode = modes.join(" and ") || pooling.pooling_mode;
  if (mode === "pooling_mode_mean_tokens" || mode === "mean") return "mean";
  if (mode === "pooling_mode_cls_token" || mode === "cls") return "cls";
  return unusable(`it pools by ${mode}, not by the mean or the first token`);
}

/** The E5 family was trained with these, and its files do not say so. */
export function knownPrefixes(name: string): Manifest["prefixes"] {
  return /^(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?$/i.test(name)
    ? { query: "query: ", passage: "passage: " }
    : { query: "", passage: "" };
}
