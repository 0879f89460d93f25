// Files of MiniLM's repository that the package does not load, for tests that need a reference.
import { cacheFolder, folderCache } from "../../pkg/dist/model/folder-cache.js";
import { readHosted } from "../../pkg/dist/model/hosted.js";
import { hubUrl, MINILM } from "../../pkg/dist/model/minilm.js";

export const REFERENCE_TOKENIZER = {
  name: "tokenizer.json",
  size: 711_661,
  blocks: ["da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"],
};

/** A file's bytes, downloaded once and checked like the model itself. */
export async function published(file) {
  const url = hubUrl(MINILM);
  const blocks = [];
  for await (const block of readHosted(url, file, folderCache(cacheFolder(MINILM, url)), { stallMs: 120_000 })) {
    blocks.push(block.slice());
  }
  return Buffer.concat(blocks);
}
