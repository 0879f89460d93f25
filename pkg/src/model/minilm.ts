// The default model: where it is published, and exactly which bytes it is.

import type { Script } from "./embedder.js";

/** Files are checked in blocks of this size, because WebCrypto can only hash what it holds whole. */
export const BLOCK = 4 * 1024 * 1024;

export interface ModelFile {
  /** The path within the repository. */
  name: string;
  /** 0 where it is not known beforehand. */
  size: number;
  /** The SHA-256 of each block, as printed by `split -b 4M --filter=sha256sum FILE`. */
  blocks: readonly string[];
}

export interface Model {
  id: string;
  scripts: Script[];
  baseline: number;
  repository: string;
  revision: string;
  vocabulary: ModelFile;
  weights: ModelFile;
  heads: number;
  window: number;
  epsilon: number;
}

export const MINILM: Model = {
  id: "all-MiniLM-L6-v2/int8",
  scripts: ["latin"],
  baseline: 0.08,
  repository: "Xenova/all-MiniLM-L6-v2",
  revision: "751bff37182d3f1213fa05d7196b954e230abad9",
  vocabulary: {
    name: "vocab.txt",
    size: 231_508,
    blocks: ["07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"],
  },
  weights: {
    name: "onnx/model_quantized.onnx",
    size: 22_972_370,
    blocks: [
      "b591c472557589f71fc8111626243129cd667f46986546b42d328987f9cd9ea6",
      "a6856d82f6843a966cf4240633d8822f9dffbe1fb8aa98f48c4fb8c2e3fd54c6",
      "464f82d61a403ebe64cb759c15310fdbb9c022c61036dd883c823551e4fd4f7e",
      "86b785657fd671f48911ee4ec6316cd6ef0b8b05100c25c64f4cb1ee096a550d",
      "9ea4559599350368cd1b4ab156885803e45c5b8e4ddf772362d0d85bf4fde159",
      "a75c03f0fceb4ad540d1fa789b1b5742bb3e4cd41d5b07156f135d77f54a9040",
    ],
  },
  heads: 12,
  // The repository's tokenizer.json says 128, but sentence-transformers runs this model with 256.
  window: 256,
  epsilon: 1e-12,
};

/** The model's folder on Hugging Face. */
export function hubUrl(model: Model): URL {
  return new URL(`https://huggingface.co/${model.repository}/resolve/${model.revision}/`);
}
