// Reads the project's own Chinese set: one text file for each history. chinese/README.md gives the format.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Conversation, expect, filesIn, type History, opaqueId, type Question } from "./history.ts";

export const CHINESE_FOLDER = fileURLToPath(new URL("chinese", import.meta.url));

/** A history's id begins with its half. */
export const HALVES = ["tuning", "held-out"] as const;
export type Half = (typeof HALVES)[number];

const TYPES = ["exact", "paraphrase", "near-miss", "assistant", "change", "time", "joining", "other-script"];

export function readChinese(folder: string): History[] {
  return filesIn(folder, ".txt").map((name) =>
    parseChinese(name.slice(0, -4), readFileSync(join(folder, name), "utf8")),
  );
}

export function parseChinese(id: string, text: string): History {
  const conversations: Conversation[] = [];
  const questions: Question[] = [];
  const labelled = new Map<string, { message: string; conversation: string }>();
  let latest = "";
  let asking = false;

  for (const [index, line] of text
    .split("\n")
    .map((raw) => raw.trim())
    .entries()) {
    if (line === "" || line.startsWith("#")) continue;
    const place = `${id}, line ${index + 1},`;

    if (line.startsWith("==")) {
      const [, asked, day, time] = /^== (asked )?(\d{4}-\d\d-\d\d) (\d\d:\d\d)$/.exec(line) ?? [];
      const at = `${day}T${time}:00.000Z`;
      expect(new Date(at).toJSON() === at, place, 'a heading such as "== 2025-03-08 12:30"');
      expect(at > latest, place, "later than the heading before it");
      expect(asked || !asking, place, "before the questions");
      latest = at;
      asking = asked !== undefined;
      if (!asking) conversations.push({ id: opaqueId(conversations.length), at, messages: [] });
    } else if (asking) {
      const [category = "", labels, question, answer, extra] = line.split("|").map((field) => field.trim());
      expect(labels && question && answer && extra === undefined, place, '"type | labels | question | answer"');
      expect(TYPES.includes(category), place, `of one of the types ${TYPES.join(", ")}`);
      const evidence = [...new Set(labels.split(/ +/))].map((label) => {
        const found = labelled.get(label);
        expect(found, `${place} "${label}",`, "the label of a message");
        return found;
      });
      questions.push({
        id: `${id}-${questions.length}`,
        text: question,
        category,
        now: latest,
        answer,
        answerable: true,
        evidence: evidence.map(({ message }) => message),
        evidenceConversations: [...new Set(evidence.map(({ conversation }) => conversation))],
      });
    } else {
      const [, who, label, content] = /^([UA])(?: (\w+))?: (.+)$/.exec(line) ?? [];
      const conversation = conversations.at(-1);
      expect(content && conversation, place, 'a message such as "U label: text", under a heading');
      const message = opaqueId(conversations.length - 1, conversation.messages.length);
      conversation.messages.push({ id: message, role: who === "U" ? "user" : "assistant", content });
      if (label === undefined) continue;
      expect(!labelled.has(label), `${place} "${label}",`, "a new label");
      labelled.set(label, { message, conversation: conversation.id });
    }
  }
  return { id, conversations, questions };
}
