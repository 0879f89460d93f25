// Reads PrefEval's explicit preferences, a file for each topic, and buries them. History n has the nth preference of
// every topic, and after them the nth history of LongMemEval.

import {
  type Conversation,
  DAY_MS,
  dayAfter,
  filesIn,
  type History,
  opaqueId,
  type Question,
  readJson,
} from "./history.ts";

interface Preference {
  category: string;
  preference: string;
  question: string;
}

export function readPrefEval(folder: string, among: History[]): History[] {
  const topics = filesIn(folder, ".json").map((file) =>
    readJson<Preference[]>(folder, file).map((pair) => ({ ...pair, category: file.slice(0, -".json".length) })),
  );
  return among.slice(0, Math.min(...topics.map((pairs) => pairs.length))).map((history, n) =>
    buryPreferences(
      String(n),
      topics.map((pairs) => pairs[n]!),
      history,
    ),
  );
}

/** Each preference is a conversation of its own, a day after the last, before the history. */
function buryPreferences(id: string, preferences: Preference[], among: History): History {
  const [start, end] = [among.conversations[0]!, among.conversations.at(-1)!].map(({ at }) => Date.parse(at)) as [
    number,
    number,
  ];
  const stated = preferences.map(({ preference }, c): Conversation => {
    const at = start - (preferences.length - c) * DAY_MS;
    return {
      id: opaqueId(c),
      at: new Date(at).toISOString(),
      messages: [{ id: opaqueId(c, 0), role: "user", content: preference }],
    };
  });
  const rest = among.conversations.map(({ at, messages }, position): Conversation => {
    const c = preferences.length + position;
    return { id: opaqueId(c), at, messages: messages.map((message, m) => ({ ...message, id: opaqueId(c, m) })) };
  });
  const questions = preferences.map(({ category, preference, question }, c): Question => ({
    id: `${id}-${c}`,
    text: question,
    category,
    now: dayAfter(new Date(end).toISOString()),
    answer: preference,
    answerable: true,
    evidence: [opaqueId(c, 0)],
    evidenceConversations: [opaqueId(c)],
  }));
  return { id, conversations: [...stated, ...rest], questions };
}
