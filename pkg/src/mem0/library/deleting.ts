// The library's `delete`. The messages that an LLM read are hidden from the app, so they must not outlast a memory.

import type { Item } from "../../generated/types.js";
import { commandsOf } from "../../command.js";
import type { Memory } from "../../memory.js";
import { everything } from "./adding.js";
import { VERBATIM } from "./options.js";

/** A read shows the first two only if its filter names them. */
const ROLES = ["system", "developer", "user", "assistant", "tool"] as const;
const IDS_AT_ONCE = 1000;

/** The memory goes last, so that a call that was cut short can be made again. */
export async function deleteMemory(memory: Memory, item: Item): Promise<void> {
  const unused = await unusedMessages(memory, item);
  for (let n = 0; n < unused.length; n += IDS_AT_ONCE) await memory.forget({ id: unused.slice(n, n + IDS_AT_ONCE) });
  // A source that states another fact is only emptied.
  await commandsOf(memory)("delete", { id: item.id, options: { sources: true }, keepFacts: true });
}

/** The hidden messages that gave no fact. Any of them may repeat the memory's words, as a reply often does. */
async function unusedMessages(memory: Memory, item: Item): Promise<string[]> {
  const messages = await everything(memory, { kinds: ["message"], filter: { role: [...ROLES] } });
  // Another process may be in the middle of an `add`, whose facts are still to come.
  const isReading = (await memory.stats()).pending.llm > 0;
  const facts = await everything(memory, { kinds: ["fact"], ended: true });
  const used = new Set(facts.flatMap(({ sources = [] }) => sources));
  // The messages of one `add` share a time. An unmarked message of any other time may be the app's, by `openMemory`.
  const own = new Set(item.sources);
  const times = new Set(messages.filter(({ id }) => own.has(id)).map(({ at }) => at));
  const isHidden = ({ metadata, at, role }: Item) =>
    times.has(at) ? metadata[VERBATIM] !== true : metadata[VERBATIM] === false && !(isReading && role === "user");
  return messages.filter((message) => isHidden(message) && !used.has(message.id)).map(({ id }) => id);
}
