// The texts on which encoders are timed.

export interface Shape {
  texts: number;
  tokens: number;
}

export const SHAPES: Shape[] = [
  { texts: 1, tokens: 12 },
  { texts: 1, tokens: 40 },
  { texts: 8, tokens: 40 },
  { texts: 1, tokens: 200 },
];

// Each of these words is one token, so that a text has an exact length and the peer's batches need no padding.
export const WORDS = (
  "last spring we moved to a small town by the river and my sister came to visit with her two dogs . " +
  "what did you say about the train to the coast ? i would like to book a table for dinner on friday"
).split(" ");

export const wordsOf = ({ texts, tokens }: Shape): string[][] =>
  Array.from({ length: texts }, (_, text) =>
    Array.from({ length: tokens - 2 }, (_, i) => WORDS[(text * 5 + i) % WORDS.length]!),
  );
