// Reads LoCoMo's official file (`locomo10.json`): long chats between two named people, in dated sessions.

import { type Conversation, DAY_MS, expect, type History, opaqueId, type Question } from "./history.ts";

interface Sample {
  sample_id: string;
  conversation: Record<string, string | Turn[] | undefined>;
  /** By session, then by speaker: a fact and the label of its turn. */
  observation?: Record<string, Record<string, [string, string | string[]][]>>;
  qa: { question: string; answer?: string | number; evidence?: string[]; category: number }[];
}

interface Turn {
  speaker: string;
  dia_id: string;
  text: string;
  blip_caption?: string;
}

/** The file numbers them from 1. */
const CATEGORIES = ["multi-hop", "temporal", "open-domain", "single-hop", "adversarial"];
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

export function parseLocomo(samples: unknown[]): History[] {
  return (samples as Sample[]).map((sample, index) => {
    const { sample_id: id, conversation: chat, qa } = sample ?? {};
    expect(id && chat && Array.isArray(qa), `Entry ${index}`, "an object with sample_id, conversation and qa");
    const sessions = Object.entries(chat)
      .filter((entry): entry is [string, Turn[]] => /^session_\d+$/.test(entry[0]) && Array.isArray(entry[1]))
      .map(([name, turns]) => ({ turns, at: parseDate(chat[`${name}_date_time`], `${id}: ${name}_date_time`) }))
      .sort((a, b) => a.at - b.at);
    const last = sessions.at(-1);
    expect(last, `${id}: conversation`, "an object with at least session_1");

    const labelled = new Map<string, { message: string; conversation: string }>();
    const conversations = sessions.map(({ turns, at }, c): Conversation => {
      const messages = turns.map(({ speaker, dia_id, text, blip_caption }, m) => {
        for (const label of labels(dia_id)) labelled.set(label, { message: opaqueId(c, m), conversation: opaqueId(c) });
        // Both speakers are people, so neither is the assistant.
        const content = blip_caption ? `${text} [image: ${blip_caption}]` : text;
        return { id: opaqueId(c, m), role: "user" as const, speaker, content };
      });
      return { id: opaqueId(c), at: new Date(at).toISOString(), messages };
    });

    const questions = qa.map(({ question, answer, evidence = [], category: number }, q): Question => {
      const category = CATEGORIES[number - 1];
      expect(category && question, `${id}: qa[${q}]`, "a question with a category from 1 to 5");
      // A label that names no turn cannot be found by any system, and is left out.
      const turns = [...new Set(evidence.flatMap(labels))].flatMap((label) => labelled.get(label) ?? []);
      return {
        id: `${id}-${q}`,
        text: question,
        category,
        now: new Date(last.at + DAY_MS).toISOString(),
        answer: String(answer ?? ""),
        answerable: category !== "adversarial",
        evidence: turns.map((turn) => turn.message),
        evidenceConversations: [...new Set(turns.map((turn) => turn.conversation))],
      };
    });
    const texts = new Map(
      conversations.flatMap(({ messages }) => messages.map((said) => [said.id, said.content.trim()])),
    );
    const observations = new Map<string, string[]>();
    for (const [fact, turns] of Object.values(sample.observation ?? {}).flatMap((by) => Object.values(by).flat())) {
      const text = texts.get(labelled.get(labels(String(turns))[0] ?? "")?.message ?? "");
      if (text) observations.set(text, [...(observations.get(text) ?? []), fact]);
    }
    return { id, conversations, questions, ...(observations.size > 0 && { observations }) };
  });
}

/** One entry may hold several labels, and a few are mistyped: "D8:6; D9:17", "D:11:26", "D30:05". */
function labels(entry: string): string[] {
  return Array.from(entry.matchAll(/D:?(\d+):(\d+)/g), ([, session, turn]) => `${Number(session)}:${Number(turn)}`);
}

function parseDate(text: unknown, place: string): number {
  const [, hour, minute, half, day, name = "", year] =
    /^(\d+):(\d+) ([ap])m on (\d+) (\w+),? (\d{4})$/.exec(String(text).trim().toLowerCase()) ?? [];
  const month = MONTHS.indexOf(name.slice(0, 3));
  expect(month >= 0, place, 'a time such as "1:56 pm on 8 May, 2023"');
  return Date.UTC(Number(year), month, Number(day), (Number(hour) % 12) + (half === "p" ? 12 : 0), Number(minute));
}
