// Passes a streamed reply on, event by event, and notes its cost on the way.

import { EventSourceParserStream } from "../../../libraries/event-stream.js";
import type { RelaySettings } from "../settings.js";
import type { Settle } from "./budget.js";
import type { ChatRequest } from "./request.js";
import { llmFailed, parseReply, tokensIn } from "./upstream.js";

/** Only a stream that ends well is settled: usage that came earlier may be a running total. */
export function relayStream(
  upstream: Response,
  chat: ChatRequest,
  relay: RelaySettings,
  settle: Settle,
): ReadableStream<Uint8Array> {
  const events = (upstream.body ?? new Blob().stream())
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  const stop = () => events.cancel().catch(() => {});
  let tokens: number | undefined;
  let finished = false;

  /** The next chunk for the caller, or nothing at the end. */
  async function next(): Promise<object | undefined> {
    for (;;) {
      const { done, value } = await events.read();
      // Some servers send no "[DONE]".
      if (done && !finished) throw new Error("The stream ended early");
      if (done || value.data === "[DONE]") return undefined;
      const chunk = parseReply(value.data, relay);
      tokens = tokensIn(chunk) ?? tokens;
      finished ||= chunk.choices.some((choice) => (choice as { finish_reason?: unknown } | null)?.finish_reason);
      if (chunk.choices.length > 0 || chat.wantsUsage) return chunk;
    }
  }

  let cancelled = false;
  return new ReadableStream({
    async pull(stream) {
      const send = (data: string) => stream.enqueue(new TextEncoder().encode(`data: ${data}\n\n`));
      let last = "[DONE]";
      try {
        const chunk = await next();
        if (cancelled) return;
        if (chunk) return send(JSON.stringify(chunk));
        await settle(tokens);
      } catch {
        const { code, message } = llmFailed("broke off its reply");
        last = JSON.stringify({ error: { code, message } });
      }
      await stop();
      if (cancelled) return;
      send(last);
      stream.close();
    },
    cancel() {
      cancelled = true;
      return stop();
    },
  });
}
