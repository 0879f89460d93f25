// Everyday chat, written for these tests, that recall cases are buried in.
// Each line of filler.txt is a user's message and the assistant's reply.
import { readFileSync } from "node:fs";

const EXCHANGES_PER_CONVERSATION = 4;
const FIRST_DAY = Date.parse("2025-01-06T09:00:00Z");
const DAY = 86_400_000;

const exchanges = readFileSync(new URL("filler.txt", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split(" | "));

/** Every filler text, in order. */
export const fillerTexts = exchanges.flat();

/** Adds the filler as short conversations spread over a year, and returns how many messages that was. */
export async function addFiller(memory) {
  for (let n = 0; n * EXCHANGES_PER_CONVERSATION < exchanges.length; n++) {
    const messages = exchanges
      .slice(n * EXCHANGES_PER_CONVERSATION, (n + 1) * EXCHANGES_PER_CONVERSATION)
      .flatMap(([question, answer]) => [
        { role: "user", content: question },
        { role: "assistant", content: answer },
      ]);
    await memory.add(messages, { conversation: `filler-${n}`, at: FIRST_DAY + n * 11 * DAY });
  }
  return fillerTexts.length;
}
