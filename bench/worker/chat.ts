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

/** Its vectors have the built-in model's size and no meaning. */
export async function embeddingsEndpoint() {
  const server = createServer(async (request, response) => {
    const { input } = (await json(request)) as { input: string[] };
    const data = input.map((text, index) => {
      const random = seeded([...text].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), 0));
      return { index, embedding: Array.from({ length: DIMENSIONS }, () => Math.round(random() * 200 - 100)) };
    });
    response.end(JSON.stringify({ data }));
  });
  // Or a request can meet a connection that is just closing.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
