// Checks a model's file against its pinned hashes. No byte reaches the encoder or a cache before it has passed.

import { sha256 } from "../../wasm/encoder.js";
import { toHex } from "../libraries/bytes.js";
import { MemoryError } from "../error.js";
import { BLOCK, type ModelFile } from "./minilm.js";

export type Block = Uint8Array<ArrayBuffer>;

/** Regroups `chunks` into checked blocks. They share one buffer, so each is valid until the next is asked for. */
export async function* verify(chunks: AsyncIterable<Uint8Array>, file: ModelFile, from: string): AsyncGenerator<Block> {
  const buffer = new Uint8Array(Math.min(BLOCK, file.size));
  let [checked, filled] = [0, 0];
  const refuse = (fault: string) =>
    new MemoryError(
      "model_invalid",
      checked === 0 && isHtml(buffer.subarray(0, filled))
        ? `${from} is an HTML page, not the model's ${file.name}. A server may answer so for a file that it lacks, ` +
            "and a proxy to ask for a login. Check that this address serves the file."
        : `${from} is not the model's ${file.name}: ${fault}. Replace it with an unchanged copy of the file.`,
    );

  for await (let chunk of chunks) {
    while (chunk.length > 0) {
      const size = Math.min(BLOCK, file.size - checked);
      if (size === 0) throw refuse(`it is longer than ${file.size} bytes`);
      const part = chunk.subarray(0, size - filled);
      buffer.set(part, filled);
      filled += part.length;
      chunk = chunk.subarray(part.length);
      if (filled < size) break;
      const block = buffer.subarray(0, size);
      if ((await digest(block)) !== file.blocks[checked / BLOCK]) throw refuse("its SHA-256 differs");
      yield block;
      [checked, filled] = [checked + size, 0];
    }
  }
  if (checked < file.size) throw refuse(`it has ${checked + filled} bytes instead of ${file.size}`);
}

function isHtml(bytes: Uint8Array): boolean {
  return /^\s*<(!doctype|!--|html|head|body|meta|script)/i.test(new TextDecoder().decode(bytes.subarray(0, 512)));
}

async function digest(block: Block): Promise<string> {
  // A page served over plain HTTP has no `subtle`. Using the wasm hash everywhere would make loading about 50% slower.
  const subtle = globalThis.crypto?.subtle as SubtleCrypto | undefined;
  return toHex(subtle ? new Uint8Array(await subtle.digest("SHA-256", block)) : sha256(block));
}
