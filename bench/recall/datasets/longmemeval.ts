// Reads LongMemEval's official files: each question comes with its own history of chats with an assistant.

import { type Conversation, expect, type History, opaqueId } from "./history.ts";

interface Instance {
  question_id: string;
  question_type: string;
  question: string;
  question_date: string;
  answer: string | number;
  answer_session_ids: string[];
  haystack_session_ids: string[];
  haystack_dates: string[];
  haystack_sessions: { role: "user" | "assistant"; content: string; has_answer?: boolean }[][];
}

export function parseLongMemEval(instances: unknown[]): History[] {
  return (instances as Instance[]).map((instance, index) => {
    const id = instance?.question_id;
    expect(id && instance.question, `Entry ${index}`, "an object with question_id and question");
    for (const list of ["answer_session_ids", "haystack_session_ids", "haystack_dates", "haystack_sessions"] as const) {
      expect(Array.isArray(instance[list]), `${id}: ${list}`, "an array");
    }
    const sessions = instance.haystack_sessions
      .map((turns, s) => ({
        turns,
        at: parseDate(instance.haystack_dates[s], `${id}: haystack_dates[${s}]`),
        holdsAnswer: instance.answer_session_ids.includes(instance.haystack_session_ids[s] ?? ""),
      }))
      .filter(({ turns }) => turns.length > 0)
      .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));

    const evidence: string[] = [];
    const conversations = sessions.map(({ turns, at }, c): Conversation => {
      const messages = turns.map(({ role, content, has_answer }, m) => {
        if (has_answer) evidence.push(opaqueId(c, m));
        return { id: opaqueId(c, m), role, content };
      });
      return { id: opaqueId(c), at, messages };
    });

    const answerable = !id.endsWith("_abs");
    const question = {
      id,
      text: instance.question,
      category: answerable ? instance.question_type : "abstention",
      now: parseDate(instance.question_date, `${id}: question_date`),
      answer: String(instance.answer),
      answerable,
      evidence,
      evidenceConversations: sessions.flatMap(({ holdsAnswer }, c) => (holdsAnswer ? [opaqueId(c)] : [])),
    };
    return { id, conversations, questions: [question] };
  });
}

function parseDate(text: unknown, place: string): string {
  const [, year, month, day, time] = /^(\d{4})\/(\d\d)\/(\d\d) \(\w+\) (\d\d:\d\d)$/.exec(String(text)) ?? [];
  const iso = `${year}-${month}-${day}T${time}:00.000Z`;
  expect(!Number.isNaN(Date.parse(iso)), place, 'a time such as "2023/05/30 (Tue) 23:40"');
  return iso;
}
