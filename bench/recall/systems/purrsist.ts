// purrsist as a system under test: the public API with its default options.

import type { Item, Memory } from "../../../pkg/src/node.js";
import type { Weights } from "../fit/optimise.ts";
import type { System } from "./system.ts";

const messagesOf = (item: Item) => (item.kind === "fact" ? (item.sources ?? []) : [item.id]);

export function purrsist(memory: Memory, weights?: Weights): Required<System> {
  return {
    async search({ text, now }, limit) {
      return complete(await memory.search(text, { now, limit, weights })).results.map(messagesOf);
    },
    async context({ text, now }, tokens) {
      const context = complete(await memory.context(text, { now, tokens, weights }));
      return { messages: context.items.flatMap(messagesOf), text: context.text };
    },
    async confidence({ text, now }, hidden) {
      const filter = hidden.length > 0 ? { conversation: { nin: hidden } } : undefined;
      return complete(await memory.search(text, { now, filter, weights })).confidence;
    },
  };
}

/** A search whose embedder fails goes on with keywords. That suits an app, and would falsify a figure. */
function complete<Result extends { pending: number }>(result: Result): Result {
  if (result.pending > 0) throw new Error("A question was ranked without vectors, because the embedder failed.");
  return result;
}
