// The message that the end-to-end tests remember, and a question for it that shares none of its words.
import assert from "node:assert/strict";

export const STATEMENT = "Our puppy chewed through two sofa cushions overnight.";
export const PARAPHRASE = "Which furniture did the dog destroy?";

const words = (text) => text.toLowerCase().match(/\w+/g);
assert.deepEqual(
  words(PARAPHRASE).filter((word) => words(STATEMENT).includes(word)),
  [],
);
