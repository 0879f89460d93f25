// Says why an evidence turn did not come back.

import type { History, Question } from "./datasets/index.ts";
import { asked, type Measure } from "./measures.ts";
import type { System } from "./systems/system.ts";

export const CAUSES = {
  not_stored: "Not stored",
  not_recalled: "Not recalled",
  budget: "Cut by the budget",
  stale: "Outranked by a stale statement",
};

export interface Miss {
  measure: string;
  message: string;
  cause: keyof typeof CAUSES;
  /** Its place in a search, from 1. Absent when it is not among the first `DEPTH`. */
  rank?: number | undefined;
}

export interface Suspect {
  system: System;
  isStored(message: string): Promise<boolean>;
}

const DEPTH = 200;
/** A turn was cut by the budget when a context this many times as large holds it. */
export const ROOMIER = 4;

/** `returned` is what `what` got for the question. The first cause that applies is the one given. */
export async function diagnose(
  what: Measure,
  returned: string[],
  question: Question,
  history: History,
  { system, isStored }: Suspect,
): Promise<Miss[]> {
  const turns = history.conversations.flatMap(({ id: conversation, at, messages }) =>
    messages
      .filter(({ id }) => question.evidence.includes(id))
      .map(({ id }) => ({ id, at, found: returned.includes(what.kind === "conversations" ? conversation : id) })),
  );
  if (turns.every(({ found }) => found)) return [];

  const deep = await system.search(asked(question), DEPTH);
  const roomy = what.kind === "context" ? (await system.context(asked(question), what.tokens * ROOMIER)).messages : [];
  // Turns of one conversation share its time, so none of them is older than another.
  const newest = turns.filter(({ at }) => at === turns.at(-1)?.at);
  const onlyOlderCameBack = !newest.some(({ found }) => found) && turns.some(({ found }) => found);

  const misses: Miss[] = [];
  for (const turn of turns.filter(({ found }) => !found)) {
    let cause: Miss["cause"] = "not_recalled";
    if (!(await isStored(turn.id))) cause = "not_stored";
    else if (onlyOlderCameBack && newest.includes(turn)) cause = "stale";
    else if (roomy.includes(turn.id)) cause = "budget";
    const rank = deep.findIndex((result) => result.includes(turn.id)) + 1 || undefined;
    misses.push({ measure: what.name, message: turn.id, cause, rank });
  }
  return misses;
}
