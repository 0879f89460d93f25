// Reads and hashes an app's own model files. Their bytes are not known in advance, so unlike the built-in
// model they are not checked, and the HTTP cache keeps them.

import { MemoryError, messageOf } from "../error.js";
import { chunksOf, shown } from "../model/download.js";
import { shortHash } from "../short-hash.js";
import { addressOf, type OrtFile, type OrtOptions } from "./options.js";

const STALL_MS = 30_000;

export interface LoadedFile {
  /** What a message calls it. */
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export async function read(
  file: OrtFile,
  role: "model" | "tokenizer",
  onProgress: OrtOptions["onProgress"],
): Promise<LoadedFile> {
  if (file instanceof ArrayBuffer || file instanceof Uint8Array) {
    return { name: `The ${role}`, bytes: new Uint8Array(file) };
  }
  const url = addressOf(file, role);
  const name = url.host ? shown(url) : `The ${role}`;
  const request = new AbortController();
  const watch = () => setTimeout(() => request.abort(new Error(`nothing arrived for ${STALL_MS / 1000} s`)), STALL_MS);
  let timer = watch();
  try {
    const response = await fetch(url, { signal: request.signal });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    if (response.headers.get("content-type")?.startsWith("text/html")) {
      throw new Error("the server answered with an HTML page");
    }
    const announced = Number(response.headers.get("content-length")) || 0;
    const parts: Uint8Array<ArrayBuffer>[] = [];
    let loaded = 0;
    for await (const part of chunksOf(response.body)) {
      clearTimeout(timer);
      parts.push(part as Uint8Array<ArrayBuffer>);
      loaded += part.length;
      // A compressed answer announces fewer bytes than it gives.
      onProgress?.({ stage: "download", file: role, loaded, total: Math.max(announced, loaded) });
      timer = watch();
    }
    return { name, bytes: new Uint8Array(await new Blob(parts).arrayBuffer()) };
  } catch (cause) {
    const cure = `Check the address in \`${role}\`, and that a server on another origin allows CORS.`;
    throw new MemoryError("model_unavailable", `Could not download ${name}: ${messageOf(cause)}. ${cure}`, { cause });
  } finally {
    clearTimeout(timer);
    request.abort();
  }
}

/** 128 bits of the SHA-256 of each part, in hex. */
export async function identify(...parts: Uint8Array<ArrayBuffer>[]): Promise<string> {
  return (await Promise.all(parts.map(shortHash))).join("");
}
