// The options of `loadOrtEmbedder`, checked and with their defaults.

import { fields, invalid, isUrl } from "../checks.js";
import type { ModelProgress } from "../model/embedder.js";

/** A file's address, which may be relative to the page, or its bytes. */
export type OrtFile = string | URL | Uint8Array | ArrayBuffer;
export type Pooling = "mean" | "cls";
export type Device = "cpu" | "webgpu";

export interface OrtOptions {
  /** The folder in which the app serves the files of onnxruntime-web's `dist`. */
  runtime: string | URL;
  /** An ONNX file that holds its own weights. */
  model: OrtFile;
  /** The model's tokenizer.json. */
  tokenizer: OrtFile;
  /** Default: "cpu". "webgpu" fails where there is no adapter. */
  device?: Device | undefined;
  /** Default: none if the model has a sentence embedding, else "mean". */
  pooling?: Pooling | undefined;
  /** The model's output to read. Default: the first of the usual names that it has, else its first. */
  output?: string | undefined;
  /** Put before each query, such as E5's "query: ". */
  queryPrefix?: string | undefined;
  /** Put before each text that is stored, such as E5's "passage: ". */
  passagePrefix?: string | undefined;
  /** A text is cut to this many tokens, with its prefix and special tokens. Default: 512. */
  maxTokens?: number | undefined;
  onProgress?: ((progress: ModelProgress) => void) | undefined;
}

const NAMES = [
  "runtime",
  "model",
  "tokenizer",
  "device",
  "pooling",
  "output",
  "queryPrefix",
  "passagePrefix",
  "maxTokens",
  "onProgress",
];

export function parseOptions(options: OrtOptions) {
  fields(options, "options", NAMES);
  const { runtime, model, tokenizer, pooling, output, onProgress } = options ?? {};
  const { device = "cpu", queryPrefix = "", passagePrefix = "", maxTokens = 512 } = options ?? {};
  if (!isUrl(runtime)) invalid("runtime must be the address of the folder where you serve onnxruntime-web's files.");
  if (!isFile(model)) invalid("model must be the address of an ONNX file, or its bytes.");
  if (!isFile(tokenizer)) invalid("tokenizer must be the address of a tokenizer.json, or its bytes.");
  if (device !== "cpu" && device !== "webgpu") invalid('device must be "cpu" or "webgpu".');
  if (pooling !== undefined && pooling !== "mean" && pooling !== "cls") invalid('pooling must be "mean" or "cls".');
  if (output !== undefined && typeof output !== "string") invalid("output must be the name of an output of the model.");
  if (typeof queryPrefix !== "string") invalid("queryPrefix must be a string.");
  if (typeof passagePrefix !== "string") invalid("passagePrefix must be a string.");
  if (!Number.isSafeInteger(maxTokens) || maxTokens < 1) invalid("maxTokens must be a positive integer.");
  if (onProgress !== undefined && typeof onProgress !== "function") invalid("onProgress must be a function.");
  const prefixes = { query: queryPrefix, passage: passagePrefix };
  return { runtime, model, tokenizer, device, pooling, output, prefixes, maxTokens, onProgress };
}

/** Resolves the option `name` against the page. */
export function addressOf(url: string | URL, name: string): URL {
  try {
    return new URL(url, document.baseURI);
  } catch {
    return invalid(`${name} is not a valid address.`);
  }
}

const isFile = (value: unknown) => isUrl(value) || value instanceof Uint8Array || value instanceof ArrayBuffer;
