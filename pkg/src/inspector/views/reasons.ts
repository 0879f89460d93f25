// Puts the signals of a search's `explain` into plain words. Signals that a reader would not tell apart are summed.

import type { Hit } from "../../generated/types.js";
import type { Words } from "../words/en.js";

type Key = keyof Words["reasons"];

const SIGNALS: Partial<Record<Key, string[]>> = {
  meaning: ["meaning"],
  words: ["keywords", "exact", "complete", "codes"],
  related: ["related", "stated"],
  topic: ["topic", "lasting_topic"],
  telling: ["telling", "length"],
  change: ["change", "change_topic", "replaces"],
  window: ["window"],
  neighbours: ["follows", "two_before", "after", "echoes", "completes"],
  answers: ["answers"],
  conversation: ["conversation_terms", "conversation_best"],
  repeats: ["repeats"],
  crowded: ["crowded"],
  fact: ["fact"],
  linked: ["linked"],
  retold: ["retold"],
  outdated: ["outdated", "replaced"],
  inherited: ["inherited"],
  speaker: ["speaker", "assistant_asked"],
  assistant: ["assistant", "user_asked"],
  time: ["said_then", "about_then", "in_period", "only_then", "last_time"],
  dated: ["dated"],
  order: ["recent", "fresh"],
  counted: ["counted"],
  preference: ["preference", "preference_meaning", "preference_topic", "need", "instruction"],
  personal: ["personal", "lasting"],
  question: ["question"],
  opening: ["opening"],
  firstUses: ["first_uses"],
  names: ["names"],
};
const KEY_OF = new Map(Object.entries(SIGNALS).flatMap(([key, names]) => names.map((name) => [name, key as Key])));

/** These hold of nearly every result, or whatever the question, so they make a poor summary. */
const BACKGROUND = new Set<Key>([
  "conversation",
  "window",
  "guessedMeaning",
  "opening",
  "firstUses",
  "names",
  "personal",
  "telling",
  "topic",
  "other",
]);
/** A smaller share moves a score by about one point in a hundred at most. */
const SLIGHT = 0.08;

export interface Reason {
  name: Key;
  /** Negative when it counts against the result. */
  share: number;
  telling: boolean;
}

/**
 * The strongest reason for the result first, and the strongest against it last. While vectors are `pending`, the
 * engine may have guessed the meaning from the words.
 */
export function reasonsFor({ explanation = {} }: Hit, pending: boolean): Reason[] {
  const sums = new Map<Key, number>();
  for (const [name, { share }] of Object.entries(explanation)) {
    // Every result starts from the same base.
    if (name === "base") continue;
    let key = KEY_OF.get(name) ?? "other";
    // The keyword signals also count words that only stand for the question's, as "sister" does for "family".
    if (key === "words" && !explanation.exact) key = "related";
    if (key === "meaning" && share < 0) key = "farMeaning";
    else if (key === "meaning" && pending) key = "guessedMeaning";
    sums.set(key, (sums.get(key) ?? 0) + share);
  }
  return [...sums]
    .filter(([, share]) => Math.abs(share) >= SLIGHT)
    .toSorted(([, a], [, b]) => b - a)
    .map(([key, share]) => ({
      name: key,
      share,
      telling: share > 0 && !BACKGROUND.has(key),
    }));
}
