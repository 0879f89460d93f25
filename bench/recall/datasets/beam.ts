// Reads one size of BEAM in its official layout: a folder for each chat, with its probing questions.

import { readdirSync } from "node:fs";
import {
  type Conversation,
  conversationsOf,
  dayAfter,
  expect,
  type History,
  opaqueId,
  type Question,
  readJson,
} from "./history.ts";

interface Batch {
  time_anchor?: string | null;
  turns: { id: number; role: "user" | "assistant"; content: string; time_anchor?: string }[][];
}

type Ids = number | Ids[] | { [name: string]: Ids };

interface Probe {
  question: string;
  rubric?: string[];
  source_chat_ids?: Ids;
}

const numbersIn = (ids: Ids): number[] => (typeof ids === "number" ? [ids] : Object.values(ids).flatMap(numbersIn));

export function readBeam(folder: string): History[] {
  const chats = readdirSync(folder).filter((name) => /^\d+$/.test(name));
  expect(chats.length > 0, "It", "a folder such as 100K, with a numbered folder for each chat");
  return chats.sort().map((id) => {
    const labelled = new Map<number, string>();
    const conversations = readJson<Batch[]>(folder, id, "chat.json").map((batch, c): Conversation => {
      const said = batch.turns.flat();
      const at = Date.parse(`${batch.time_anchor ?? said.find((message) => message.time_anchor)?.time_anchor} UTC`);
      expect(at, `${id}: the time_anchor of batch ${c + 1}`, 'a date such as "March-15-2024"');
      const messages = said.map(({ id: label, role, content }, m) => {
        labelled.set(label, opaqueId(c, m));
        return { id: opaqueId(c, m), role, content: content.replace(/\s*->->.*$/s, "") };
      });
      return { id: opaqueId(c), at: new Date(at).toISOString(), messages };
    });

    const probes = readJson<Record<string, Probe[]>>(folder, id, "probing_questions", "probing_questions.json");
    const questions = Object.entries(probes).flatMap(([category, ofKind]) =>
      ofKind.map(({ question, rubric = [], source_chat_ids }, n): Question => {
        const evidence = [...new Set(numbersIn(source_chat_ids ?? []))].flatMap((label) => labelled.get(label) ?? []);
        return {
          id: `${id}-${category}-${n}`,
          text: question,
          category,
          now: dayAfter(conversations.at(-1)!.at),
          answer: rubric.join("\n"),
          answerable: category !== "abstention",
          evidence,
          evidenceConversations: conversationsOf(evidence),
        };
      }),
    );
    return { id, conversations, questions };
  });
}
