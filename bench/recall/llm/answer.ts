// Has an LLM answer a question from a context, and judge that answer.

import { readFileSync } from "node:fs";
import type { Question } from "../datasets/index.ts";
import type { Llm, Usage } from "./client.ts";

export interface Answer {
  hypothesis: string;
  /** A reply that is neither yes nor no is "unclear", and counts as wrong. */
  verdict?: "right" | "wrong" | "unclear";
  usage: { answering: Usage; judging?: Usage };
}

const prompt = (name: string) => readFileSync(new URL(`./${name}.txt`, import.meta.url), "utf8");

export async function answer(
  llm: Llm,
  models: { model: string; judge: string | undefined },
  question: Question,
  memories: string,
): Promise<Answer> {
  const task = JSON.stringify({ memories, question: question.text });
  const { text: hypothesis, ...answering } = await llm.ask(models.model, prompt("answer"), task);
  if (!models.judge) return { hypothesis, usage: { answering } };

  const { text, category, answerable, answer: reference } = question;
  const grading = JSON.stringify({ question: text, category, answerable, reference, answer: hypothesis });
  const { text: ruling, ...judging } = await llm.ask(models.judge, prompt("judge"), grading);
  const word = /^\W*(yes|no)\b/i.exec(ruling)?.[1]?.toLowerCase();
  return {
    hypothesis,
    verdict: word ? (word === "yes" ? "right" : "wrong") : "unclear",
    usage: { answering, judging },
  };
}
