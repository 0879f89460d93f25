// How the cat answers: through the endpoint if there is one and it works, and otherwise by quoting.
import type { Hit } from "purrsist";
import { languageToAnswer } from "../languages/choice.ts";
import { type Endpoint, endpoint } from "../settings/endpoint.ts";
import { streamReply } from "../settings/stream.ts";
import { Trouble } from "../settings/trouble.ts";
import { promptFor } from "./prompt.ts";
import { type Question, recallForModel, recallForQuoting } from "./recall.ts";

export interface Answer {
  text: string;
  memories: Hit[];
  /** The memories are the answer. Only their ids are stored, so one that is forgotten leaves the reply too. */
  quoting?: boolean;
  cut?: boolean;
  trouble?: Trouble;
}

type Show = (textSoFar: string) => void;

export async function answer(question: Question, stop: AbortSignal, show: Show): Promise<Answer> {
  const llm = endpoint.peek();
  if (!llm) return byQuoting(question, "unset");
  // Tried even when offline, because the server may be on this machine.
  const spoken = await byModel(llm, question, stop, show);
  if (spoken.text || stop.aborted) return spoken;
  const trouble = spoken.trouble ?? new Trouble("silent");
  if (trouble.cause === "offline") return byQuoting(question, "offline");
  return { ...(await byQuoting(question, "failed")), trouble };
}

async function byModel(llm: Endpoint, question: Question, stop: AbortSignal, show: Show): Promise<Answer> {
  const recalled = await recallForModel(question);
  let received = "";
  let trouble: Trouble | undefined;
  try {
    for await (const piece of streamReply(llm, promptFor(question, recalled), stop)) {
      received += piece;
      show(withoutThinking(received));
    }
  } catch (error) {
    if (!(error instanceof Trouble)) throw error;
    trouble = error;
  }
  return { text: withoutThinking(received), memories: recalled.memories, cut: stop.aborted || !!trouble, trouble };
}

/** Some local models think aloud first, and may well mull over the ending. */
const withoutThinking = (text: string) => text.replace(/^\s*<think>[^]*?(<\/think>|$)/, "").trim();

async function byQuoting(question: Question, reason: "unset" | "offline" | "failed"): Promise<Answer> {
  const { memories, sure } = await recallForQuoting(question);
  const { app, companion } = languageToAnswer(question.text).words;
  const { quoting } = companion;
  const verdict = memories.length === 0 ? quoting.nothing : sure ? quoting.sure : quoting.unsure;
  const kept = /[.!。！]$/u.test(question.text) ? [quoting.kept] : [];
  return { text: [...kept, quoting[reason], verdict].join(app.space), memories, quoting: true };
}
