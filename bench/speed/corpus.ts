// The corpora of the speed benchmarks: LongMemEval's distinct messages, cut short or left whole.

import { readFileSync } from "node:fs";
import { parseLongMemEval } from "../recall/datasets/longmemeval.ts";

export interface Message {
  id: string;
  role: "user" | "assistant";
  content: string;
  conversation: string;
  at: string;
}

export type CorpusName = "short" | "whole";

export interface Corpus {
  messages: Message[];
  /** The benchmark's own questions, each with its time of asking. */
  questions: { text: string; now: string }[];
}

/** In characters. The mean is then about that of a turn in LoCoMo. */
const LONGEST = 160;

/** Whole sentences where they fit, and otherwise whole words. */
function cutShort(text: string): string[] {
  const sentences = text.split(/(?<=[.!?\n])(?=\s)/);
  const parts = sentences.flatMap((sentence) => (sentence.length > LONGEST ? sentence.split(/(?=\s)/) : [sentence]));
  const pieces = [""];
  for (const part of parts) {
    if (pieces.at(-1)!.length + part.length > LONGEST) pieces.push("");
    pieces[pieces.length - 1] += part.slice(0, LONGEST);
  }
  return pieces.map((piece) => piece.trim());
}

/** Up to `count` messages, in the file's order, so a smaller corpus is the beginning of a larger one. */
export function readCorpus(file: string, name: CorpusName, count: number): Corpus {
  const histories = parseLongMemEval(JSON.parse(readFileSync(file, "utf8")));
  const messages = new Map<string, Message>();
  for (const [h, history] of histories.entries()) {
    for (const { id, at, messages: turns } of history.conversations) {
      for (const { role, content: turn } of turns) {
        for (const content of name === "short" ? cutShort(turn) : [turn.trim()]) {
          if (messages.size === count || messages.has(content) || !/\p{L}/u.test(content)) continue;
          messages.set(content, { id: `m${messages.size}`, role, content, conversation: `h${h}${id}`, at });
        }
      }
    }
  }
  const questions = histories.flatMap((history) => history.questions.map(({ text, now }) => ({ text, now })));
  return { messages: [...messages.values()], questions };
}
