// Everyday chat, written for these tests, that recall cases are buried in.
// Each line of filler.txt is a user's message and the assistant's reply. Those of Chinese have the script's code.
import { readFileSync } from "node:fs";

const EXCHANGES_PER_CONVERSATION = 4;
const FIRST_DAY = Date.parse("2025-01-06T09:00:00Z");
const DAY = 86_400_000;

/** The exchanges in "hans" or "hant", or else in English. */
export const fillerExchanges = (script) =>
  readFileSync(new URL(script ? `filler-${script}.txt` : "filler.txt", import.meta.url), "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(" | "));

/** Every filler text, in order. */
export const fillerTexts = fillerExchanges().flat();

/** Adds the filler as short conversations spread over a year, and returns how many messages that was. */
export async function addFiller(memory, script) {
  const exchanges = fillerExchanges(script);
  for (let n = 0; n * EXCHANGES_PER_CONVERSATION < exchanges.length; n++) {
    const messages = exchanges
      .slice(n * EXCHANGES_PER_CONVERSATION, (n + 1) * EXCHANGES_PER_CONVERSATION)
      .flatMap(([question, answer]) => [
        { role: "user", content: question },
        { role: "assistant", content: answer },
      ]);
    await memory.add(messages, { conversation: `filler-${n}`, at: FIRST_DAY + n * 11 * DAY });
  }
  return exchanges.length * 2;
}
