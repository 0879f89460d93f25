// purrsist's records and history in the shapes that Mem0's library returns.

import type { HistoryEntry, Hit, Item } from "../../generated/types.js";
import { shortHash } from "../../short-hash.js";
import { publicId } from "../ids.js";
import { toHistory } from "../records.js";
import { UPDATED_AT, VERBATIM } from "./options.js";
import type { HistoryRow, MemoryItem } from "./types.js";

export interface Owner {
  user: string;
  /** Empty for what an agent or a run holds alone. */
  userId: string;
}

export async function toItem({ user, userId }: Owner, item: Item | Hit, history: HistoryEntry[]): Promise<MemoryItem> {
  const isFact = item.kind === "fact";
  const { [VERBATIM]: _, [UPDATED_AT]: copied, ...metadata } = item.metadata;
  const updatedAt = typeof copied === "string" ? copied : isFact ? item.at : undefined;
  return {
    id: publicId({ user, id: item.id }),
    memory: item.text,
    // As long as Mem0's MD5, which WebCrypto lacks.
    hash: await shortHash(item.text),
    createdAt: item.at,
    updatedAt: history.findLast(({ action }) => action === "edit")?.at ?? updatedAt,
    ...("score" in item && { score: item.score, ...(item.explanation && { score_details: item.explanation }) }),
    metadata,
    ...(userId && { user_id: userId }),
    ...(item.scope && { agent_id: item.scope }),
    ...(item.conversation && { run_id: item.conversation }),
    ...(isFact && { attributedTo: "user" }),
  };
}

export function toEvent(user: string, { id, text }: Item, event: "ADD" | "DELETE"): MemoryItem {
  return { id: publicId({ user, id }), memory: text, metadata: { event } };
}

/** The newest first. */
export function toRows(user: string, item: Item, history: HistoryEntry[]): HistoryRow[] {
  return toHistory(user, item, history)
    .filter(({ event }) => event !== "NOOP")
    .map(({ event, old_memory, new_memory, updated_at }, index) => ({
      id: index + 1,
      memory_id: publicId({ user, id: item.id }),
      previous_value: old_memory,
      new_value: new_memory,
      action: event,
      created_at: item.at,
      updated_at: event === "ADD" ? null : updated_at,
      is_deleted: Number(event === "DELETE"),
    }))
    .toReversed();
}
