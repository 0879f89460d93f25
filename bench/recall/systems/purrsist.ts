// purrsist as a system under test: the public API with its default options.

import type { Item, Memory } from "../../../pkg/src/node.js";
import type { Weights } from "../fit/optimise.ts";
import type { Asked, System } from "./system.ts";

const messagesOf = (item: Item) => (item.kind === "fact" ? (item.sources ?? []) : [item.id]);

/** A turn in a chat is given as messages, as an app would give it. */
export const queryOf = ({ text, earlier }: Asked) =>
  earlier ? [...earlier, { role: "user" as const, content: text }] : text;

export function purrsist(memory: Memory, weights?: Weights): Required<System> {
  return {
    async search(asked, limit) {
      return complete(await memory.search(queryOf(asked), { now: asked.now, limit, weights })).results.map(messagesOf);
    },
    async context(asked, tokens) {
      const context = complete(await memory.context(queryOf(asked), { now: asked.now, tokens, weights }));
      return { messages: context.items.flatMap(messagesOf), text: context.text, tokens: context.tokens };
    },
    async confidence(asked, hidden) {
      const filter = hidden.length > 0 ? { conversation: { nin: hidden } } : undefined;
      return complete(await memory.search(queryOf(asked), { now: asked.now, filter, weights })).confidence;
    },
  };
}

/** A search whose embedder fails goes on with keywords. That suits an app, and would falsify a figure. */
function complete<Result extends { pending: number }>(result: Result): Result {
  if (result.pending > 0) throw new Error("A question was ranked without vectors, because the embedder failed.");
  return result;
}
