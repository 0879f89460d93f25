// A benchmark in one shape: histories of conversations, each with its questions.
// Only a conversation's `id`, `at` and `messages`, and a question's `text`, `earlier` and `now`, may reach a system.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { MessageInput } from "../../../pkg/src/public.js";

export interface Message extends MessageInput {
  /** Made by `opaqueId`. */
  id: string;
  role: "user" | "assistant";
  content: string;
}

export interface Conversation {
  /** Made by `opaqueId`. */
  id: string;
  /** ISO 8601, in UTC. */
  at: string;
  messages: Message[];
}

export interface Question {
  /** The benchmark's own id, where it has one. */
  id: string;
  text: string;
  category: string;
  /** The time of asking: ISO 8601, in UTC. */
  now: string;
  /** The reference answer, for the judge. */
  answer: string;
  /** False when the right reply is that the history does not say. */
  answerable: boolean;
  /** The ids of the messages that hold the answer. A few questions have none. */
  evidence: string[];
  evidenceConversations: string[];
  /** For a turn in a chat: the messages just before it, which may be none. */
  earlier?: Pick<Message, "role" | "content">[];
  /** The ids of the messages that the evidence has made outdated. */
  outdated?: string[];
}

export interface History {
  /** The benchmark's own id. */
  id: string;
  /** The oldest first. */
  conversations: Conversation[];
  questions: Question[];
  /** The ids of the messages whose instructions still stand. */
  instructions?: string[];
  /** Facts that the authors noted, by the text of the message that states them. */
  observations?: Map<string, string[]>;
}

/**
 * Names a conversation, or one of its messages, by position alone. Ties in a ranking break by id, so ids are the
 * same in every run, and sort in the order of saying, as the ids of a real chat would.
 */
export function opaqueId(conversation: number, message?: number): string {
  const pad = (position: number) => String(position).padStart(4, "0");
  return message === undefined ? `c${pad(conversation)}` : `c${pad(conversation)}m${pad(message)}`;
}

/** The conversations of these messages, from their ids. */
export const conversationsOf = (messages: string[]): string[] => [...new Set(messages.map((id) => id.split("m")[0]!))];

export const DAY_MS = 86_400_000;

export const dayAfter = (at: string): string => new Date(Date.parse(at) + DAY_MS).toISOString();

export const readJson = <Value>(...path: string[]): Value => JSON.parse(readFileSync(join(...path), "utf8")) as Value;

/** The names in a folder that end so, in order. */
export function filesIn(folder: string, ending: string): string[] {
  const names = readdirSync(folder).filter((name) => name.endsWith(ending));
  expect(names.length > 0, "It", `a folder with at least one ${ending} file`);
  return names.sort();
}

/** Throws unless the file's `value` passes, naming the place. */
export function expect(passes: unknown, place: string, wanted: string): asserts passes {
  if (!passes) throw new Error(`${place} must be ${wanted}.`);
}
