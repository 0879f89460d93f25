// Puts one history's questions to purrsist and the baselines.

import { type History, isChinese, type Question } from "./datasets/index.ts";
import { type Answer, answer } from "./llm/answer.ts";
import type { Llm } from "./llm/client.ts";
import { replayObservations } from "./llm/replay.ts";
import { asked, measure, MEASURES } from "./measures.ts";
import { diagnose, type Miss, type Suspect } from "./misses.ts";
import type { Method } from "./options.ts";
import { remember } from "./remember.ts";
import { passagesOf } from "./systems/passages.ts";
import { purrsist } from "./systems/purrsist.ts";
import type { System } from "./systems/system.ts";
import { tokensOf } from "./tokens.ts";
import type { CachedEmbedder } from "./vectors/embedder.ts";

/** One line of questions.jsonl. */
export interface Row {
  id: string;
  history: string;
  category: string;
  question: string;
  answerable: boolean;
  evidence: string[];
  /** By system, then by measure. */
  scores: Record<string, Record<string, number>>;
  /** By system. `removed` is without the evidence conversations. */
  confidence: Record<string, { present: number; removed?: number }>;
  /** purrsist's confidence with them hidden by a filter, and in a memory that never held them. */
  removal?: { filtered: number; rebuilt: number };
  /** By measure: the ids that purrsist returned, and the real size of its context. */
  returned: Record<string, string[]>;
  tokens: Record<string, number>;
  misses: Miss[];
  answer?: Answer;
}

export interface Examination {
  method: Method;
  embedder: CachedEmbedder | false;
  llm: Llm | undefined;
  /** The questions for which a history is built again without its evidence. */
  rebuilt: Set<Question>;
}

export const canLoseEvidence = (question: Question): boolean =>
  question.answerable && question.evidenceConversations.length > 0;

export async function* examine(history: History, questions: Question[], exam: Examination): AsyncGenerator<Row> {
  const { method, embedder, llm } = exam;
  const embedded = new Set<string>();
  const watched: CachedEmbedder | false = embedder && {
    ...embedder,
    embed(texts, options) {
      for (const text of texts) embedded.add(text);
      return embedder.embed(texts, options);
    },
  };
  const facts =
    llm && method.llm?.facts
      ? { llm: { ...llm.endpoint, model: method.llm.model, fetch: llm.fetch }, signal: llm.signal }
      : undefined;

  const replay = method.observations ? await replayObservations(history) : undefined;
  const memory = await remember(history.conversations, watched, replay ?? facts).finally(() => replay?.close());
  try {
    const weights = method.heldOut?.[history.id];
    if (method.heldOut && !weights) throw new Error(`${history.id} was not in the fit, so it needs no --held-out.`);
    const ours = purrsist(memory, weights);
    const systems: Record<string, System> = { purrsist: ours };
    if (method.baselines && embedder) {
      const { baselines } = await import("./systems/baselines.ts");
      const passages = await passagesOf(history.conversations, embedded, embedder, method.embedSpeakers);
      Object.assign(systems, await baselines(passages, embedder, isChinese(method.benchmark)));
    }
    const suspect = { system: ours, isStored: async (id: string) => (await memory.get(id)) !== undefined };

    for (const question of questions) {
      const row = await score(question, history, systems, suspect, method);
      const confidence = row.confidence.purrsist;
      if (exam.rebuilt.has(question) && confidence?.removed !== undefined) {
        row.removal = { filtered: confidence.removed, rebuilt: await confidenceWithout(question, history, exam) };
        if (method.rebuild) confidence.removed = row.removal.rebuilt;
      }
      if (llm && method.llm) {
        const { text } = await ours.context(asked(question), method.llm.contextTokens);
        row.answer = await answer(llm, method.llm, question, text);
      }
      yield row;
    }
  } finally {
    await memory.close();
  }
}

async function score(
  question: Question,
  history: History,
  systems: Record<string, System>,
  suspect: Suspect,
  method: Method,
): Promise<Row> {
  const { id, category, text, answerable, evidence } = question;
  const labels = { id, history: history.id, category, question: text, answerable, evidence };
  const row: Row = { ...labels, scores: {}, confidence: {}, returned: {}, tokens: {}, misses: [] };

  for (const [name, system] of Object.entries(systems)) {
    for (const what of MEASURES[method.benchmark]) {
      const outcome = await measure(what, system, question, history);
      if (!outcome) continue;
      (row.scores[name] ??= {})[what.name] = outcome.score;
      if (system !== suspect.system || what.kind === "chat") continue;
      row.returned[what.name] = outcome.returned;
      if (outcome.text !== undefined) row.tokens[what.name] = tokensOf(outcome.text);
      row.misses.push(...(await diagnose(what, outcome.returned, question, history, suspect)));
    }
    if (!system.confidence) continue;
    const present = await system.confidence(asked(question), []);
    const hidden = question.evidenceConversations;
    const removed = canLoseEvidence(question) ? await system.confidence(asked(question), hidden) : undefined;
    row.confidence[name] = { present, removed };
  }
  return row;
}

async function confidenceWithout(question: Question, history: History, exam: Examination): Promise<number> {
  const rest = history.conversations.filter(({ id }) => !question.evidenceConversations.includes(id));
  const memory = await remember(rest, exam.embedder);
  try {
    return await purrsist(memory, exam.method.heldOut?.[history.id]).confidence(asked(question), []);
  } finally {
    await memory.close();
  }
}
