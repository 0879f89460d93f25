// Handing a call's messages and its reply to the engine, which decides what is new.

import type { RunCommand } from "../command.js";
import type { StoredExchange } from "../generated/types.js";
import { hash } from "./hash.js";
import type { Said } from "./messages.js";

/** A history may be larger than a Worker's limits on a request, so the engine gets its hash and only its end. */
const MOST_HISTORY = { messages: 20, characters: 100_000 };

type Where = { conversation: string | undefined; scope: string | undefined };

function endOf(history: Said[]): Said[] {
  const end = history.slice(-MOST_HISTORY.messages);
  let room = MOST_HISTORY.characters;
  return end.slice(end.findLastIndex((said) => (room -= JSON.stringify(said).length) < 0) + 1);
}

/** Stores one call: `ask` what follows the history, and then `answer`, even if `ask` failed. */
export async function exchange(run: RunCommand, where: Where, history: Said[], fresh: Said[]) {
  const after = history.length > 0 ? await hash(where, history) : undefined;
  let unstored: object = { messages: fresh, options: { ...where, after, history: endOf(history) } };
  return {
    async ask(): Promise<void> {
      const stored = await run<StoredExchange>("storeExchange", unstored);
      unstored = { messages: [], options: { ...where, ...stored } };
    },
    async answer(reply: Said): Promise<void> {
      await run("storeExchange", { ...unstored, reply });
    },
  };
}
