// Reads MemDaily's traces, a file for each kind. A trace is a few notes in Chinese and one question, so each history
// mixes about twenty traces of all kinds. Each trace is a conversation, and each note has its own time.

import { dayAfter, expect, filesIn, type History, opaqueId, type Question, readJson } from "./history.ts";

interface Trace {
  message_list: { mid: number; message: string; time: string }[];
  question_list: { question: string; answer: unknown; target_step_id: number[] }[];
}

const TRACES_IN_A_HISTORY = 21;

export function readMemDaily(folder: string): History[] {
  const traces = filesIn(folder, ".json").flatMap((file) =>
    readJson<Trace[]>(folder, file).map((trace, n) => ({ ...trace, file, n })),
  );
  const count = Math.max(1, Math.floor(traces.length / TRACES_IN_A_HISTORY));
  return Array.from({ length: count }, (_, history) => {
    const own = traces.filter((_trace, n) => n % count === history);
    const conversations = own.map(({ message_list }, c) => {
      const messages = message_list.map(({ mid, message, time }) => ({
        id: opaqueId(c, mid),
        role: "user" as const,
        content: message,
        at: parseDate(time),
      }));
      return { id: opaqueId(c), at: messages[0]!.at, messages };
    });
    const latest = conversations
      .map(({ messages }) => messages.at(-1)!.at)
      .toSorted()
      .at(-1)!;
    const questions = own.flatMap(({ question_list, file, n }, c) =>
      question_list.map(({ question, answer, target_step_id }, q): Question => ({
        id: `${file}-${n}-${q}`,
        text: question,
        category: file.replace(/^\d+_|_[a-z]+\.json$/g, ""),
        now: dayAfter(latest),
        answer: String(answer),
        answerable: true,
        evidence: [...new Set(target_step_id)].map((mid) => opaqueId(c, mid)),
        evidenceConversations: [opaqueId(c)],
      })),
    );
    return { id: String(history), conversations, questions };
  });
}

function parseDate(text: string): string {
  const [, year, month, day, time] = /^(\d{4})年(\d\d)月(\d\d)日 \S+ (\d\d:\d\d)$/.exec(text) ?? [];
  expect(time, `The time "${text}"`, 'like "2024年04月01日 周一 08:50"');
  return `${year}-${month}-${day}T${time}:00.000Z`;
}
