// One twin of our encoder. Its time includes tokenizing and pooling.

import { MINILM } from "../../../pkg/dist/model/minilm.js";
import { fastestTwin } from "../../../pkg/dist/model/twins.js";
import start, { type Encoder, WeightsReader } from "../../../pkg/wasm/encoder.js";
import { bytesOf, timed } from "../realm/supplies.ts";

let encoder: Encoder;

/** Returns the twin that it loaded. */
export async function load(plain: boolean): Promise<string> {
  const twin = plain ? "plain" : fastestTwin();
  await start({ module_or_path: await bytesOf(`/wasm/encoder${twin === "plain" ? "" : "_relaxed"}_bg.wasm`) });
  const reader = new WeightsReader(MINILM.weights.size);
  reader.push(await bytesOf(`/models/minilm/${MINILM.weights.name}`));
  const vocabulary = await bytesOf(`/models/minilm/${MINILM.vocabulary.name}`);
  encoder = reader.finish(vocabulary, MINILM.heads, MINILM.window, MINILM.epsilon);
  return twin;
}

export const vector = (words: string[]) => Array.from(encoder.embed(words.join(" ")));

/** Milliseconds for one call with all the texts, as a mean over `calls`. */
export async function embed(words: string[][], calls: number): Promise<number> {
  const texts = words.map((text) => text.join(" "));
  const ms = await timed(() => {
    for (let i = 0; i < calls; i++) for (const text of texts) encoder.embed(text);
  });
  return ms / calls;
}
