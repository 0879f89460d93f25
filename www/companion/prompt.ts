// The prompt of one reply. Quoted text travels as JSON, so that a book cannot pass for instructions.
import type { Hit } from "purrsist";
import { languageToAnswer } from "../languages/choice.ts";
import type { Prompt } from "../settings/protocols.ts";
import instructions from "./prompt.txt?raw";
import type { Question, Recalled } from "./recall.ts";
import { clip, detail, type Sort, sortOf } from "./records.ts";

/** In characters. Ollama cuts a long prompt without a word, so each part has a bound. */
const LONGEST = { page: 3000, memory: 900, turn: 600, quote: 1500, subject: 200 };

const LABELS: Record<Sort, string> = {
  passage: "a passage of the book",
  highlight: "a passage that the reader highlighted",
  note: "the reader's note",
  said: "the reader said",
  replied: "you said",
  fact: "a fact about the reader",
};

function describe(hit: Hit) {
  const sort = sortOf(hit);
  const quote = detail(hit, "quote");
  return {
    what: LABELS[sort],
    book: detail(hit, "title"),
    chapter: detail(hit, "chapter"),
    date: sort === "passage" ? undefined : hit.at.slice(0, 10),
    about: quote && sort !== "fact" ? clip(quote, LONGEST.subject) : undefined,
    text: clip(hit.passage ?? hit.text, LONGEST.memory),
    outdated: hit.supersededBy ? true : undefined,
  };
}

const about = (quote: string | undefined, length: number) =>
  quote ? `About this passage: ${JSON.stringify(clip(quote, length))}\n\n` : "";

export function promptFor({ text, quote, page }: Question, { recent, memories }: Recalled): Prompt {
  const material = {
    today: new Date().toISOString().slice(0, 10),
    language: languageToAnswer(text).tag,
    book: page.book.title,
    author: page.book.author,
    chapter: page.chapter,
    page: page.pageText.slice(-LONGEST.page),
    memories: memories.map(describe),
  };
  const turns: Prompt["messages"] = recent.map((turn) => ({
    role: turn.role === "assistant" ? "assistant" : "user",
    content: about(detail(turn, "quote"), LONGEST.subject) + clip(turn.text, LONGEST.turn),
  }));
  turns.push({ role: "user", content: about(quote?.text, LONGEST.quote) + text });
  return { system: `${instructions}\n${JSON.stringify(material)}`, messages: alternating(turns) };
}

/** Some chat templates refuse two turns in a row from one side. */
function alternating(turns: Prompt["messages"]): Prompt["messages"] {
  const merged: Prompt["messages"] = [];
  for (const turn of turns) {
    const last = merged.at(-1);
    if (last?.role === turn.role) last.content += `\n\n${turn.content}`;
    else merged.push({ ...turn });
  }
  return merged;
}
