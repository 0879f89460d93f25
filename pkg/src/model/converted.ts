// Loads a folder that `purrsist model` wrote: its manifest, and then its shards. docs/models.md has the format.
//
// A page fetches this file by its address, and only for such a model, because not every bundler can split a worker's
// code. So it imports nothing but types, and is handed what it needs.

import type * as Glue from "../../wasm/shards.js";
import type { EmbedKind, LoadOptions, Script } from "./embedder.js";
import type { BuiltModel } from "./encoder.js";
import type { ModelCache } from "./hosted.js";
import type { ModelFile } from "./minilm.js";

export interface Manifest {
  format: "purrsist-model";
  version: 1;
  id: string;
  scripts?: Script[];
  baseline?: number;
  prefixes: Record<EmbedKind, string>;
  shape: {
    dimensions: number;
    intermediate: number;
    layers: number;
    heads: number;
    window: number;
    epsilon: number;
    pooling: "mean" | "cls";
    wordBits: 4 | 8;
  };
  tokenizer: { pieces: number; pieceBytes: number } & (
    | { type: "wordpiece"; lowerCase: boolean; stripAccents: boolean }
    | { type: "unigram"; normalizerBytes: number; markers: number[] }
  );
  shards: ModelFile[];
}

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const MANIFEST_BYTES = 256 * 1024;
const SHARD_BYTES = 25 * 1024 * 1024;
export const MODEL_BYTES = 1024 * 1024 * 1024;
/** Each push is copied into linear memory, which never shrinks. */
const PUSH_BYTES = 64 * 1024;
/** How long a server may take to say whether it has a newer model than the cache. */
const REFRESH_MS = 3000;

const CURE = "Write the folder again with `npx purrsist model`";

/** Stops past the limit, however long the file is. */
export async function manifestBytes(chunks: Chunks): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = new Uint8Array(MANIFEST_BYTES + 1);
  let filled = 0;
  for await (const chunk of chunks) {
    const part = chunk.subarray(0, bytes.length - filled);
    bytes.set(part, filled);
    if ((filled += part.length) === bytes.length) break;
  }
  return bytes.slice(0, filled);
}

/** Checks types, and the limits on files. The limits on a shape are the encoder's to check. */
export function parseManifest(bytes: Uint8Array, knownScripts: readonly string[]): Manifest {
  if (bytes.length > MANIFEST_BYTES) refuse("is over the limit of 256 KiB");
  let manifest: Manifest;
  try {
    manifest = JSON.parse(new TextDecoder().decode(bytes)) as Manifest;
  } catch {
    refuse(isMarkup(bytes) ? "is an HTML page, which a server may send for a file that it lacks" : "is not JSON");
  }
  if (manifest?.format !== "purrsist-model") refuse("is not a model's manifest");
  if (manifest.version > 1) throw new Error("purrsist-model.json has a newer format. Update purrsist.");

  const { version, id, scripts, baseline, prefixes, shape, tokenizer, shards } = manifest;
  const isScript = (script: Script) => knownScripts.includes(script);
  const valid = {
    version: version === 1,
    id: isShortText(id) && id !== "",
    scripts: scripts === undefined || (isListOf(scripts, isScript) && scripts.length > 0),
    baseline: baseline === undefined || (typeof baseline === "number" && baseline >= -0.5 && baseline <= 0.95),
    prefixes: [prefixes?.query, prefixes?.passage].every(isShortText),
    shape:
      ["mean", "cls"].includes(shape?.pooling) &&
      typeof shape.epsilon === "number" &&
      [shape.dimensions, shape.intermediate, shape.layers, shape.heads, shape.window, shape.wordBits].every(isCount),
    tokenizer:
      [tokenizer?.pieces, tokenizer?.pieceBytes].every(isCount) &&
      (tokenizer.type === "unigram"
        ? isCount(tokenizer.normalizerBytes) && isListOf(tokenizer.markers, isCount)
        : tokenizer.type === "wordpiece" &&
          [tokenizer.lowerCase, tokenizer.stripAccents].every((flag) => typeof flag === "boolean")),
    shards: isListOf(shards, isShard),
  };
  for (const [field, ok] of Object.entries(valid)) if (!ok) refuse(`has no valid \`${field}\``);
  if (shards.some(({ size }) => size > SHARD_BYTES)) refuse("names a shard that is over the limit of 25 MiB");
  if (sizeOf(manifest) > MODEL_BYTES) refuse("names shards that together are over the limit of 1 GiB");
  return manifest;
}

export function sizeOf({ shards }: Manifest): number {
  return shards.reduce((sum, { size }) => sum + size, 0);
}

/** `read` gives the checked bytes of a shard. `glue` must have been started. */
export async function build(manifest: Manifest, glue: typeof Glue, read: (file: ModelFile) => Chunks) {
  const { id, scripts, baseline, prefixes, shape, tokenizer } = manifest;
  let reader: Glue.ShardReader | undefined = explained(() => new glue.ShardReader(shape, tokenizer, sizeOf(manifest)));
  try {
    for (const shard of manifest.shards) {
      for await (const block of read(shard)) {
        for (let at = 0; at < block.length; at += PUSH_BYTES) {
          explained(() => reader!.push(block.subarray(at, at + PUSH_BYTES)));
        }
      }
    }
    // `finish` frees the reader, also when it fails.
    const complete = reader;
    reader = undefined;
    const encoder = explained(() => complete.finish());
    const embedOne = (text: string, kind: EmbedKind) => encoder.embed(prefixes[kind], text);
    return { id, dimensions: shape.dimensions, scripts, baseline, embedOne, encoder } satisfies BuiltModel & {
      encoder: Glue.Encoder;
    };
  } finally {
    reader?.free();
  }
}

export interface Hosted {
  /** Downloads the manifest. */
  fetch(options: LoadOptions): Chunks;
  /** The manifest's entry in `cache`. */
  file: ModelFile;
  cache: ModelCache;
  isCached: boolean;
  options: LoadOptions;
  load(manifest: Uint8Array): Promise<BuiltModel>;
}

/** The server's model, else the cache's. Gives `undefined` if neither has a manifest. */
export async function loadHosted({ fetch, file, cache, isCached, options, load }: Hosted) {
  const { signal, cachedOnly, stallMs } = options;
  const fresh = cachedOnly
    ? undefined
    : await manifestBytes(fetch({ signal, stallMs: isCached ? REFRESH_MS : stallMs })).catch(() => undefined);
  if (!fresh || isMarkup(fresh)) return isCached ? load(await manifestBytes(cache.read(file))) : undefined;
  const model = await load(fresh);
  // Only now, so that a manifest is never cached before its shards.
  const draft = await cache.write(file).catch(() => undefined);
  try {
    await draft?.append(fresh);
    await draft?.commit();
  } catch {
    // The model is used without being cached.
  }
  await draft?.dispose?.().catch(() => {});
  return model;
}

function explained<Result>(step: () => Result): Result {
  try {
    return step();
  } catch (cause) {
    throw new Error(`${(cause as Error).message}. ${CURE}.`, { cause });
  }
}

function refuse(fault: string): never {
  throw new Error(`purrsist-model.json ${fault}. ${CURE}.`);
}

const isMarkup = (bytes: Uint8Array) => /^\s*</.test(new TextDecoder().decode(bytes.subarray(0, 512)));
const isCount = (value: number) => Number.isInteger(value) && value >= 0 && value < 2 ** 31;
const isShortText = (value: string) => typeof value === "string" && value.length <= 256;
const isListOf = <Item>(list: Item[], isItem: (item: Item) => boolean) => Array.isArray(list) && list.every(isItem);

/** A name is that of a file in the folder itself. */
function isShard(shard: ModelFile): boolean {
  const { name, size, blocks } = shard ?? {};
  return isShortText(name) && /^\w[\w.-]*$/.test(name) && isCount(size) && Array.isArray(blocks);
}
