// The multilingual model: where it is published, exactly which bytes it is, and Node's converted copy of it.

import { join } from "node:path";

import { convert } from "./convert/convert.js";
import { type Published, hubSource } from "./convert/source.js";
import { writeFolder } from "./convert/write.js";
import type { Embedder, LoadOptions } from "./embedder.js";
import { cacheRoot } from "./folder-cache.js";
import { loadConverted } from "./on-disk.js";

export const MULTILINGUAL: Published = {
  repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
  revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
  hashes: {
    "config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
    "modules.json": "8f4b264b80206c830bebbdcae377e137925650a433b689343a63bdc9b3145460",
    "sentence_bert_config.json": "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f",
    "1_Pooling/config.json": "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
    "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
  },
};

/** From the cache, where it is put first if it is absent or damaged. */
export async function loadMultilingual(options: LoadOptions): Promise<Embedder> {
  const folder = join(cacheRoot(), MULTILINGUAL.repository, MULTILINGUAL.revision, "converted-1");
  try {
    return await loadConverted(folder);
  } catch (fault) {
    if (options.cachedOnly) throw fault;
  }
  options.onDownload?.();
  const { embedder, ...converted } = await convert(hubSource(MULTILINGUAL, options));
  // Where the cache cannot be written, the model is used without it.
  await writeFolder(folder, converted).catch(() => {});
  return embedder;
}
