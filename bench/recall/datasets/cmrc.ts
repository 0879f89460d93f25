// Reads CMRC 2018 (Cui et al., `data/cmrc2018_dev.json` of ymcui/cmrc2018): paragraphs of the Chinese Wikipedia,
// with questions that people wrote about each. All paragraphs form one history, and a question's own is its evidence.

import { type Conversation, expect, type History, opaqueId, type Question } from "./history.ts";

interface Paragraph {
  context_text: string;
  qas: { query_id: string; query_text: string; answers?: (string | number)[] }[];
}

/** The file has no times. */
const SAID = "2018-01-01T00:00:00.000Z";
const ASKED = "2018-01-02T00:00:00.000Z";

export function parseCmrc(paragraphs: unknown[]): History[] {
  const conversations: Conversation[] = [];
  const questions: Question[] = [];
  for (const [c, paragraph] of (paragraphs as Paragraph[]).entries()) {
    const { context_text: content, qas } = paragraph ?? {};
    expect(content && Array.isArray(qas), `Entry ${c}`, "an object with context_text and qas");
    conversations.push({ id: opaqueId(c), at: SAID, messages: [{ id: opaqueId(c, 0), role: "user", content }] });
    for (const [q, asked] of qas.entries()) {
      expect(asked?.query_id && asked.query_text, `Entry ${c}: qas[${q}]`, "an object with query_id and query_text");
      questions.push({
        id: asked.query_id,
        text: asked.query_text,
        category: "paragraph",
        now: ASKED,
        answer: String(asked.answers?.[0] ?? ""),
        answerable: true,
        evidence: [opaqueId(c, 0)],
        evidenceConversations: [opaqueId(c)],
      });
    }
  }
  return [{ id: "cmrc", conversations, questions }];
}
