// Made-up chat of any length, and an embeddings endpoint that costs next to nothing.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export const DIMENSIONS = 384;
const RARE_WORDS = 20_000;

const lines = readFileSync(new URL("../../tests/support/filler.txt", import.meta.url), "utf8")
  .trim()
  .split(/\n| \| /);

function seeded(seed: number): () => number {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** A line of everyday chat, or five for a reply, and three words from a long tail, so that the vocabulary grows. */
export function message(n: number) {
  const random = seeded(Math.imul(n, 2654435761));
  const word = () =>
    (26 ** 3 + Math.floor(RARE_WORDS ** random())).toString(26).replaceAll(/\d/g, (d) => "qrstuvwxyz"[+d]!);
  const more = Array.from({ length: n % 2 === 0 ? 0 : 4 }, () => lines[Math.floor(random() * lines.length)]);
  const content = [lines[n % lines.length], ...more, word(), word(), word()].join(" ");
  return { role: n % 2 === 0 ? ("user" as const) : ("assistant" as const), content };
}

export const messages = (first: number, count: number) => Array.from({ length: count }, (_, n) => message(first + n));

/** A message of 1,000 characters, made of short ones. */
export function longMessage(n: number) {
  const parts = Array.from({ length: 12 }, (_, part) => message(n * 13 + part).content);
  return { role: message(n).role, content: parts.join(" ").padEnd(1000, ".").slice(0, 1000) };
}

const TABLE = Int8Array.from(
  { length: 1 << 16 },
  (
    (random) => () =>
      random() * 20 - 10
  )(seeded(1)),
);

/** The sum of a random vector for each word. So texts with like words are near, as with a real model. */
function vectorOf(text: string): number[] {
  const sum = Array.from({ length: DIMENSIONS }, () => 0);
  for (const word of text.split(" ", 16)) {
    const hash = [...word].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), 0);
    const start = (Math.imul(hash, 2654435761) >>> 0) % (TABLE.length - DIMENSIONS);
    for (let n = 0; n < DIMENSIONS; n++) sum[n]! += TABLE[start + n]!;
  }
  return sum;
}

/** Its vectors have the built-in model's size. */
export async function embeddingsEndpoint() {
  const server = createServer(async (request, response) => {
    const { input } = (await json(request)) as { input: string[] };
    const data = input.map((text, index) => ({ index, embedding: vectorOf(text) }));
    response.end(JSON.stringify({ data }));
  });
  // Or a request can meet a connection that is just closing.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
