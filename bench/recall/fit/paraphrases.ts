// Our own model-labelled statements, each with a question that shares hardly a word with it. The benchmarks'
// questions borrow their evidence's words, and confidence that is fitted on those alone doubts every paraphrase.

import { readFileSync } from "node:fs";
import { type History, opaqueId } from "../datasets/history.ts";

const AT = "2026-01-01T00:00:00Z";

export function paraphrases(): History {
  const lines = readFileSync(new URL("paraphrases.txt", import.meta.url), "utf8")
    .trim()
    .split("\n");
  const pairs = lines.map((line) => line.split(" | ") as [string, string]);
  return {
    id: "paraphrases",
    conversations: pairs.map(([content], n) => ({
      id: opaqueId(n),
      at: AT,
      messages: [{ id: opaqueId(n, 0), role: "user", content }],
    })),
    questions: pairs.map(([answer, text], n) => ({
      id: `paraphrase-${n}`,
      text,
      category: "paraphrase",
      now: AT,
      answer,
      answerable: true,
      evidence: [opaqueId(n, 0)],
      evidenceConversations: [opaqueId(n)],
    })),
  };
}
