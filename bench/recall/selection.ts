// Which questions a run asks.

import type { History, Question } from "./datasets/index.ts";
import type { Method } from "./options.ts";

const SMOKE_QUESTIONS = 10;

export function select(set: History[], method: Pick<Method, "histories" | "smoke" | "half">): History[] {
  const { histories: ids, smoke, half = "all" } = method;
  const all = set.filter(({ id }) => half === "all" || id.startsWith(half));
  if (all.length === 0) throw new Error(`No file's name begins with "${half}". Use --half all.`);
  const unknown = ids?.find((id) => !all.some((history) => history.id === id));
  if (unknown !== undefined) throw new Error(`The file has no history "${unknown}". Its first is "${all[0]?.id}".`);
  const histories = all.filter(({ id }) => ids?.includes(id) ?? true);
  if (!smoke) return histories;

  // The first question of each category, then the second of each, and so on.
  const seen = new Map<string, number>();
  const turnOf = ({ category }: Question) => seen.set(category, (seen.get(category) ?? 0) + 1).get(category)!;
  const chosen = histories
    .flatMap(({ questions }) => questions.map((question) => ({ question, turn: turnOf(question) })))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, SMOKE_QUESTIONS)
    .map(({ question }) => question);
  return histories
    .map((history) => ({ ...history, questions: history.questions.filter((question) => chosen.includes(question)) }))
    .filter(({ questions }) => questions.length > 0);
}
