// purrsist's records and history in the shapes that Mem0's hosted API returns.

import type { HistoryAction, HistoryEntry, Hit, Item } from "../generated/types.js";
import { publicId } from "./ids.js";

export const MEM0_FIELDS = [
  "id",
  "memory",
  "user_id",
  "agent_id",
  "run_id",
  "metadata",
  "categories",
  "created_at",
  "updated_at",
  "expiration_date",
  "score",
  "memory_type",
  "role",
] as const;

export type Mem0Field = (typeof MEM0_FIELDS)[number];
export type Mem0Record = Partial<Record<Mem0Field, unknown>>;

/** Only its history says when a record last changed, so `updated_at` is null without one. */
export function toRecord(user: string, item: Item | Hit, history: HistoryEntry[] = []): Mem0Record {
  return {
    id: publicId({ user, id: item.id }),
    memory: item.text,
    user_id: user,
    agent_id: item.scope ?? null,
    run_id: item.conversation ?? null,
    metadata: item.metadata,
    categories: item.category === undefined ? [] : [item.category],
    created_at: item.at,
    updated_at: history.at(-1)?.at ?? null,
    expiration_date: item.expiresAt ?? null,
    memory_type: item.kind,
    role: item.role ?? null,
    ...("score" in item && { score: item.score }),
  };
}

export function withOnly(record: Mem0Record, only: Mem0Field[] | undefined): Mem0Record {
  return only ? Object.fromEntries(["id" as const, ...only].map((name) => [name, record[name]])) : record;
}

const EVENTS: Record<HistoryAction, string> = {
  add: "ADD",
  edit: "UPDATE",
  revert: "UPDATE",
  supersede: "DELETE",
  retire: "DELETE",
  repeat: "NOOP",
  confirm: "NOOP",
  refuse: "NOOP",
};

export interface Mem0Change {
  id: string;
  memory_id: unknown;
  user_id: string;
  event: string;
  old_memory: string | null;
  new_memory: string | null;
  input: { role: string; content: string }[];
  categories: unknown;
  created_at: string;
  updated_at: string;
}

/** The oldest first. An edit keeps the text that it replaced, so each text follows from today's, backwards. */
export function toHistory(user: string, item: Item, history: HistoryEntry[]): Mem0Change[] {
  const { id, categories } = toRecord(user, item);
  let text = item.text;
  const entries = [];
  for (const [index, { action, at, before }] of [...history.entries()].toReversed()) {
    const [event, after] = [EVENTS[action], text];
    text = before?.text ?? text;
    entries.push({
      id: `${String(id)}.${index}`,
      memory_id: id,
      user_id: user,
      event,
      old_memory: event === "ADD" ? null : text,
      new_memory: event === "DELETE" ? null : after,
      input: event === "ADD" && item.role ? [{ role: item.role, content: after }] : [],
      categories,
      created_at: at,
      updated_at: at,
    });
  }
  return entries.toReversed();
}
