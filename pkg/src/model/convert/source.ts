// Where a published model's files come from: a repository on Hugging Face or a mirror of it, or a folder.

import { createHash } from "node:crypto";
import { basename, join, resolve } from "node:path";

import { MemoryError, messageOf } from "../../error.js";
import { download, shown } from "../download.js";
import type { LoadOptions } from "../embedder.js";
import { readChunks } from "../folder-cache.js";
import { hubMessage, repositoryUrl } from "../hub.js";

export interface Source {
  /** The model's own name, without its owner's. */
  name: string;
  /** If it has pinned files, no other is read, so that no server can change the model. */
  pinned?: string[] | undefined;
  read(file: string): AsyncIterable<Uint8Array>;
}

export interface Published {
  repository: string;
  revision: string;
  /** The SHA-256 of the files that are pinned. */
  hashes?: Record<string, string>;
}

const JSON_BYTES = 64 * 1024 * 1024;

/** A pinned file that differs fails at its end, and nothing is written before that. */
export function hubSource({ repository, revision, hashes }: Published, options: LoadOptions): Source {
  const folder = repositoryUrl({ repository, revision });
  return {
    name: basename(repository),
    pinned: hashes && Object.keys(hashes),
    async *read(name) {
      const url = new URL(name, folder);
      const hash = hashes?.[name] === undefined ? undefined : createHash("sha256");
      try {
        for await (const chunk of download(url, { name, size: 0, blocks: [] }, options)) {
          hash?.update(chunk);
          yield chunk;
        }
      } catch (error) {
        const cause = (error as Error).cause;
        throw new MemoryError("model_unavailable", hubMessage(error), { cause: hash ? error : cause });
      }
      if (hash && hash.digest("hex") !== hashes?.[name]) {
        const cure = "Try again, or set HF_ENDPOINT to a server with an unchanged copy.";
        throw new MemoryError("model_invalid", `${shown(url)} is not the model's file: its SHA-256 differs. ${cure}`);
      }
    },
  };
}

export function folderSource(folder: string): Source {
  return {
    name: nameOf(resolve(folder)),
    async *read(name) {
      try {
        yield* readChunks(join(folder, name));
      } catch (cause) {
        const cure = "The folder needs config.json, tokenizer.json and model.safetensors, as on Hugging Face.";
        throw new MemoryError("model_unavailable", `Could not read ${name}: ${messageOf(cause)}. ${cure}`, { cause });
      }
    },
  };
}

/** Hugging Face's cache keeps a model in models--OWNER--NAME/snapshots/REVISION. */
function nameOf(folder: string): string {
  const cached = /[\\/]models--(?:[^\\/]+--)?([^\\/]+)[\\/]snapshots[\\/][^\\/]+$/.exec(folder);
  return cached?.[1] ?? basename(folder);
}

export async function readJson<Value>(source: Source, file: string): Promise<Value> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source.read(file)) {
    if ((size += chunk.length) > JSON_BYTES) unusable(`its ${file} is over the limit of 64 MiB`);
    chunks.push(chunk);
  }
  try {
    const value: unknown = JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
    if (typeof value === "object" && value !== null) return value as Value;
  } catch {
    // Refused below.
  }
  return unusable(`its ${file} is not JSON`);
}

/** Gives `undefined` for a file that the model lacks. A pinned one must be there. */
export async function readOptionalJson<Value>(source: Source, file: string): Promise<Value | undefined> {
  if (source.pinned?.includes(file) === false) return undefined;
  return readJson<Value>(source, file).catch((error: Error) => {
    const { status, code } = (error.cause ?? {}) as { status?: number; code?: string };
    if (status === 404 || code === "ENOENT") return undefined;
    throw error;
  });
}

export function unusable(fault: string): never {
  const cure = "It takes an undamaged BERT sentence model with a WordPiece or Unigram tokenizer";
  throw new MemoryError("model_invalid", `Could not convert the model: ${fault}. ${cure}.`);
}
