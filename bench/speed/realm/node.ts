// What a contender needs from Node. In a page, page.ts takes this module's place.

import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { OpenOptions } from "../../../pkg/dist/node.js";
import { preloadMemoryStorage } from "./rows.ts";

export const inPage: boolean = false;
export const origin = process.env.BENCH_ORIGIN!;
export const folder = process.env.BENCH_FOLDER!;

export async function product() {
  preloadMemoryStorage(origin, (await import("../../../pkg/dist/store/memory.js")).memoryStorage);
  return import("../../../pkg/dist/node.js");
}

export async function builtInModel(path: string) {
  return (await import("../../../pkg/dist/model/node.js")).loadModel({ path });
}

/** The options that open a prepared store on the default storage. */
export const stored = (name: string): OpenOptions => ({ storage: { path: join(folder, name) } });

/** Stores are built in Node, so they are already here. */
export async function receiveStore(_name: string): Promise<void> {}

export async function linearMemory(): Promise<number> {
  const { default: engine } = await import("../../../pkg/wasm/engine.js");
  return (await engine()).memory.buffer.byteLength;
}

export async function keep(name: string, value: unknown): Promise<void> {
  await writeFile(join(folder, `${name}.partial`), serialize(value));
  await rename(join(folder, `${name}.partial`), join(folder, name));
}

export const kept = async (name: string): Promise<unknown> => deserialize(await readFile(join(folder, name)));
