// Turns a published BERT sentence model into a manifest and shards. It holds the result, and never the source.

import { createHash } from "node:crypto";

import { MemoryError, messageOf } from "../../error.js";
import { build, type Manifest, MODEL_BYTES, parseManifest } from "../converted.js";
import { type Embedder, type Script, SCRIPTS } from "../embedder.js";
import { embedderOf } from "../encoder.js";
import { BLOCK, type ModelFile } from "../minilm.js";
import { startGlue } from "../on-disk.js";
import { measureBaseline } from "./baseline.js";
import { readSettings } from "./settings.js";
import { readJson, type Source, unusable } from "./source.js";
import { readVocabulary, type TokenizerFile } from "./vocabulary.js";
import { readWeights, weightBytes } from "./weights.js";

export interface Choices {
  /** Keeps only the words of these scripts. */
  scripts?: Script[] | undefined;
  queryPrefix?: string | undefined;
  passagePrefix?: string | undefined;
  wordBits?: 4 | 8 | undefined;
}

export interface Converted {
  manifest: Manifest;
  /** The bytes of each of the manifest's shards. */
  shards: Uint8Array[][];
}

/** Some hosts of static files allow 20 MB. */
const SHARD_BYTES = 4 * BLOCK;
/** A cut is made in order to be small. Where 8 bits for each word would reach this size, it takes 4. */
const CUT_BYTES = 50_000_000;

/** The result has been loaded and tried, and `embedder` is that instance. */
export async function convert(source: Source, choices: Choices = {}): Promise<Converted & { embedder: Embedder }> {
  try {
    const { manifest, shards, scripts } = await assemble(source, choices);
    parseManifest(Buffer.from(JSON.stringify(manifest)), SCRIPTS);
    const model = await build(manifest, await startGlue(), (file) => shards[manifest.shards.indexOf(file)]!);
    for (const kind of ["query", "passage"] as const) model.embedOne("", kind);
    const baseline = measureBaseline(model, scripts);
    const { format, version, id, ...rest } = manifest;
    const measured = { format, version, id, ...(baseline !== undefined && { baseline }), ...rest };
    return { manifest: measured, shards, embedder: embedderOf({ ...model, baseline }) };
  } catch (thrown) {
    if (thrown instanceof MemoryError) throw thrown;
    return unusable(messageOf(thrown).replace(/\. Write the folder.*/, ""));
  }
}

async function assemble(source: Source, choices: Choices) {
  const chosen = { query: choices.queryPrefix, passage: choices.passagePrefix };
  const { shape: published, prefixes, lowerCase } = await readSettings(source, chosen);
  const file = await readJson<TokenizerFile>(source, "tokenizer.json");
  const { tokenizer, section, kept, scripts } = readVocabulary(file, choices.scripts, lowerCase);
  const bytesWith = (wordBits: 4 | 8) =>
    section.reduce((sum, part) => sum + part.length, weightBytes({ ...published, wordBits }, kept.length));
  const shape = { ...published, wordBits: choices.wordBits ?? (choices.scripts && bytesWith(8) >= CUT_BYTES ? 4 : 8) };
  if (bytesWith(shape.wordBits) > MODEL_BYTES) unusable("it would be over the limit of 1 GiB");
  // The encoder refuses a shape that it cannot run, which is better known before the download.
  new (await startGlue()).ShardReader(shape, tokenizer, bytesWith(shape.wordBits)).free();

  const shards = split([...section, await readWeights(source.read("model.safetensors"), shape, kept)], SHARD_BYTES);
  const recipe = { prefixes, shape, tokenizer, shards: shards.map(describe) };
  const cut = choices.scripts ? `${scripts.join("+")}/` : "";
  const manifest: Manifest = {
    format: "purrsist-model",
    version: 1,
    id: `${source.name.slice(0, 100)}/${cut}${sha256([JSON.stringify(recipe)]).slice(0, 16)}`,
    ...(scripts.length > 0 && scripts.length < SCRIPTS.length && { scripts }),
    ...recipe,
  };
  return { manifest, shards, scripts };
}

function describe(parts: Uint8Array[], index: number): ModelFile {
  const size = parts.reduce((sum, part) => sum + part.length, 0);
  return { name: `shard-${index + 1}.bin`, size, blocks: split(parts, BLOCK).map(sha256) };
}

/** Regroups `parts` into runs of `size` bytes, and copies nothing. */
function split(parts: Uint8Array[], size: number): Uint8Array[][] {
  const runs: Uint8Array[][] = [];
  let room = 0;
  for (let part of parts) {
    while (part.length > 0) {
      if (room === 0) [room, runs[runs.length]] = [size, []];
      const taken = part.subarray(0, room);
      runs.at(-1)!.push(taken);
      [room, part] = [room - taken.length, part.subarray(taken.length)];
    }
  }
  return runs;
}

function sha256(parts: (Uint8Array | string)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}
