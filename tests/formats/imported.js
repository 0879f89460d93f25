// Files that were imported into `1/imported.jsonl`, before each message with "secret" in it was erased.
import { chatGpt, clipping } from "../support/exports.js";
import { json, lines, reply, turns, user } from "../support/importing.js";

const system = { role: "system", content: "Be brief." };
const canvas = json({ name: "Plan", content: "The secret plan." });
const highlight = (location, text) =>
  clipping("Tides", `Your Highlight on Location ${location} | Added on Monday, March 2, 2026 1:00:00 PM`, text);

export const LISBON = turns("Hi", "Hello", "Lisbon is secret", "Noted");

export const FILES = [
  json(LISBON),
  json(turns("Hi", "Hello", "Porto, then", "Noted")),
  json(turns("A secret", "Another secret")),
  lines([system, user("Good day"), reply("One")], [system, user("Good day"), reply("Two, in secret")]),
  json({ date: "2024-01-01", messages: turns("Dated", "A dated secret", "Dated again") }),
  json([user("Timed", { at: "2024-02-01T10:00Z" }), user("Unclear", { at: "03/04/2024" }), user("Timed secret")]),
  json([user("With an id", { id: "0123456789abcdef-1" }), reply("With a secret id", { id: "0123456789abcdef-2" })]),
  lines(...[2, 4].map((n) => ({ id: "log", messages: turns("yes", "Sure?", "yes", "Done in secret").slice(0, n) }))),
  json([
    chatGpt("canvas", "Canvas", [
      ["u", "root", "user", "Write the secret down"],
      ["c", "u", "assistant", canvas, { recipient: "canmore.create_textdoc" }],
      ["a", "c", "assistant", "The secret is written."],
    ]),
  ]),
  highlight("10-11", "The sea keeps no diary.") + highlight("90-91", "A secret cove."),
  json([
    { id: "a", memory: "Likes tea" },
    { id: "b", memory: "Has a secret" },
  ]),
];

/** The same for `1/imported-with-skips.jsonl`. */
export const WITH_SKIPS = json([
  ...turns("Morning", "Sunny", "").map((message, n) => ({ ...message, at: `2024-02-01T10:0${n}Z` })),
  reply("Unclear", { at: "03/04/2024" }),
  ...turns("A secret", "Goodbye"),
]);
