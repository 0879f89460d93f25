// Reading a request, and answering it in the endpoint's place.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface Task {
  messages?: { n?: number; text: string }[];
  cases?: { n: number; known: { id: string; text: string }[] }[];
}

export const taskOf = (body: unknown): Task => JSON.parse(JSON.parse(String(body)).messages.at(-1).content);

/** In a form that both protocols read. */
export function replyWith(answer: object): Response {
  const text = JSON.stringify(answer);
  return Response.json({ choices: [{ message: { content: text } }], content: [{ type: "text", text }] });
}

/** A `fetch` that answers from `folder` the requests that were made before. */
export function keepingReplies(folder: string): typeof fetch {
  mkdirSync(folder, { recursive: true });
  return async (url, init) => {
    const request = JSON.stringify([url, init?.body]);
    const file = join(folder, `${createHash("sha256").update(request).digest("hex")}.json`);
    if (!existsSync(file)) {
      const response = await fetch(url, init);
      if (!response.ok) return response;
      writeFileSync(file, await response.text());
    }
    return new Response(readFileSync(file, "utf8"), { headers: { "content-type": "application/json" } });
  };
}
