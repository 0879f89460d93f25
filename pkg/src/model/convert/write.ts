// Writes a model's files. Each appears whole or not at all, and the manifest comes last. The same model gives the same
// shards, so two processes may write one folder at once.

import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";

import { folderCache } from "../folder-cache.js";
import { MANIFEST } from "../layouts.js";
import type { ModelFile } from "../minilm.js";
import type { Block } from "../verify.js";
import type { Converted } from "./convert.js";

export async function writeFolder(folder: string, { manifest, shards }: Converted): Promise<void> {
  for (const [index, file] of manifest.shards.entries()) await writeFile(folder, file, shards[index]!);
  await writeFile(folder, MANIFEST, [Buffer.from(`${JSON.stringify(manifest, undefined, 2)}\n`)]);
  for (const name of await readdir(folder)) {
    const isLeftOver = /^shard-\d+\.bin$/.test(name) && !manifest.shards.some((shard) => shard.name === name);
    if (isLeftOver) await rm(join(folder, name), { force: true });
  }
}

export async function writeFile(folder: string, file: ModelFile, parts: Iterable<Uint8Array> | AsyncIterable<Block>) {
  const draft = await folderCache(folder).write(file);
  try {
    for await (const part of parts) await draft.append(part as Block);
    await draft.commit();
  } finally {
    await draft.dispose?.();
  }
}
