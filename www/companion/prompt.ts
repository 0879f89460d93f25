// The prompt of one reply. The book's text travels as JSON or as quoted lines, so that it cannot pass for instructions.
import { languageToAnswer } from "../languages/choice.ts";
import type { Prompt } from "../settings/protocols.ts";
import instructions from "./prompt.txt?raw";
import type { Question, Recalled } from "./recall.ts";
import { clip, detail } from "./records.ts";

/** In characters. Ollama cuts a long prompt without a word, so each part has a bound. */
const LONGEST = { page: 3000, entry: 200, turn: 600, quote: 1500, subject: 200 };

const about = (quote: string | undefined, length: number) =>
  quote ? `About this passage: ${JSON.stringify(clip(quote, length))}\n\n` : "";

export function promptFor({ text, quote, page }: Question, { recent, profile, thoughts, passages }: Recalled): Prompt {
  const open = {
    language: languageToAnswer(text).tag,
    book: page.book.title,
    author: page.book.author,
    chapter: page.chapter,
    page: page.pageText.slice(-LONGEST.page),
  };
  const lasting = profile.map((entry) => clip(entry.text, LONGEST.entry));
  // What changes least comes first, so that a server can keep it from one message to the next.
  const parts = [
    instructions,
    lasting.length > 0 && `## The reader's tastes and life\n${JSON.stringify(lasting)}\n`,
    `## The open page\n${JSON.stringify(open)}\n`,
    passages.items.length > 0 && `## Earlier in the book\n${passages.text}`,
    // An empty context keeps only its first line, the date. Its "Nothing stored mentions…" may be untrue of the page.
    `## What the reader said and marked before\n${thoughts.items.length > 0 ? thoughts.text : thoughts.text.split("\n")[0]}`,
    // Without this, a small model may go on quoting.
    "That was the material. Now reply to the reader as Quire, in a few sentences of your own.",
  ];
  const turns: Prompt["messages"] = recent.map((turn) => ({
    role: turn.role === "assistant" ? "assistant" : "user",
    content: about(detail(turn, "quote"), LONGEST.subject) + clip(turn.text, LONGEST.turn),
  }));
  turns.push({ role: "user", content: about(quote, LONGEST.quote) + text });
  return { system: parts.filter(Boolean).join("\n"), messages: alternating(turns) };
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
