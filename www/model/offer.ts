// When to offer the multilingual model: the reader has met text that only it can read, and this site can deliver it.
import { computed, signal } from "@preact/signals";
import { kept } from "../app/kept.ts";
import { chosenModel } from "./choice.ts";
import { askSite, hosted } from "./hosted.ts";

/** Letters that the English model cannot read. */
const FOREIGN = /[^\P{L}\p{sc=Latin}\p{sc=Common}]/gu;
/** Less is a name or a quotation in a text that the English model reads well enough. */
const LEAST = { letters: 4, share: 0.2 };
/** The share of them that a model which was cut to some scripts must know. */
const KNOWN = 0.9;

/** Choosing a model in the settings answers the offer too. */
export const answer = kept("inglenook.modelOffer", ["open", "answered"], "open");

const foreignLetters = signal("");

/** Call it with what the reader reads and writes. */
export function noticeText(text: string): void {
  if (answer.peek() === "answered") return;
  const foreign = text.match(FOREIGN) ?? [];
  if (foreign.length < Math.max(LEAST.letters, LEAST.share * (text.match(/\p{L}/gu)?.length ?? 0))) return;
  // An offer that stands is not withdrawn by the next text.
  if (!offer.peek()) foreignLetters.value = foreign.join("");
  askSite();
}

export const offer = computed(() => {
  const [site, letters] = [hosted.value, foreignLetters.value];
  if (answer.value === "answered" || chosenModel.value !== "english" || typeof site !== "object") return undefined;
  return (letters.match(site.letters)?.length ?? 0) > KNOWN * [...letters].length ? site : undefined;
});

export function chooseModel(name: typeof chosenModel.value): void {
  answer.value = "answered";
  chosenModel.value = name;
}
