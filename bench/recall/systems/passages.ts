// The passages that the engine embedded, matched back to their messages, so that baselines get the same vectors.

import type { Conversation } from "../datasets/index.ts";
import type { CachedEmbedder } from "../vectors/embedder.ts";

export interface Passage {
  message: string;
  conversation: string;
  /** As the engine embedded it. */
  text: string;
  /** For keywords: with the speaker's name, which the baselines have no other way to match. */
  words: string;
  /** With its date and role, for a context. */
  line: string;
  vector: Float32Array;
}

/** Texts are looked up by their first characters. Only a message's sole passage can be shorter than this. */
const HEAD = 40;

/** `embedded` holds every text that the engine asked the embedder for. */
export async function passagesOf(
  conversations: Conversation[],
  embedded: Iterable<string>,
  embedder: CachedEmbedder,
  embedSpeakers = false,
): Promise<Passage[]> {
  const byHead = new Map<string, string[]>();
  for (const text of [...embedded].sort((a, b) => b.length - a.length)) {
    const head = text.slice(0, HEAD);
    byHead.set(head, [...(byHead.get(head) ?? []), text]);
  }

  const passages: Passage[] = [];
  for (const { id: conversation, at, messages } of conversations) {
    for (const { id: message, role, speaker, content } of messages) {
      const name = speaker ? `${speaker}: ` : "";
      for (let rest = content.trim(); rest !== "";) {
        const text = byHead.get(rest.slice(0, HEAD))?.find((candidate) => rest.startsWith(candidate)) ?? rest;
        const line = `${at.slice(0, 10)} ${speaker ?? role}: ${text}\n`;
        passages.push({
          message,
          conversation,
          text,
          words: name + text,
          line,
          vector: (await embedder.embed([embedSpeakers ? name + text : text]))[0]!,
        });
        rest = rest.slice(text.length).trimStart();
      }
    }
  }
  return passages;
}
