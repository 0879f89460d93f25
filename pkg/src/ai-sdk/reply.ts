// A model's reply, generated or streamed, as the message to store.

import { keptParts, type Part, type Said } from "./messages.js";

export type FinishReason = { unified: string; raw?: string | undefined };
export type Reply = { content: readonly { type: string }[]; finishReason: FinishReason };

type StreamPart =
  | { type: "text-delta"; id: string; delta: string }
  | { type: "finish"; finishReason: FinishReason }
  | { type: "error" }
  | Exclude<Part, { type: "text" }>;

function parsed(input: unknown): unknown {
  try {
    return JSON.parse(String(input));
  } catch {
    // The AI SDK sends the same in place of input that it could not read.
    return {};
  }
}

/** Nothing for a reply that failed. One that the provider cut short says so in its metadata. */
export function replyMessage({
  content,
  finishReason: { unified },
}: Reply): (Said & { metadata?: object }) | undefined {
  const parts = keptParts(content, "assistant").map((part) =>
    part.type === "tool-call" ? { ...part, input: parsed(part.input) } : part,
  );
  if (parts.length === 0 || unified === "error" || unified === "interrupted") return undefined;
  const isWhole = unified === "stop" || unified === "tool-calls";
  return { role: "assistant", content: parts, ...(!isWhole && { metadata: { finishReason: unified } }) };
}

/** Passes a stream on through `stamp`. Only one that ends well reaches `finished`, which its last part waits for. */
export function watchStream<Chunk extends { type: string }>(
  finished: (reply: Reply) => Promise<void>,
  stamp: (chunk: Chunk) => Chunk,
) {
  const content: Part[] = [];
  const texts = new Map<string, { type: "text"; text: string }>();
  let failed = false;
  return new TransformStream<Chunk, Chunk>({
    async transform(chunk, controller) {
      const part = chunk as { type: string } as StreamPart;
      if (part.type === "text-delta") {
        let text = texts.get(part.id);
        if (!text) content.push((text = { type: "text", text: "" }));
        texts.set(part.id, text);
        text.text += part.delta;
      } else if (part.type === "tool-call" || part.type === "file") {
        content.push(part);
      } else if (part.type === "error") {
        failed = true;
      } else if (part.type === "finish") {
        // A provider's adapter gives this when the connection ends before the model has.
        const brokeOff = part.finishReason.unified === "other" && part.finishReason.raw === undefined;
        if (!failed && !brokeOff) await finished({ content, finishReason: part.finishReason });
      }
      controller.enqueue(stamp(chunk));
    },
  });
}
