// An agent's messages in each provider's form, and reading a window back as a provider would.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { fillerTexts } from "./filler.js";

const fromBench = createRequire(new URL("../../bench/package.json", import.meta.url));
const { countTokens } = fromBench("gpt-tokenizer/encoding/o200k_base");

/** `ask` makes the message with these calls `{ id, input }`, and `answer` the messages with their `output`s. */
export const FORMS = {
  openai: {
    ask: (calls) => ({
      role: "assistant",
      content: null,
      tool_calls: calls.map(({ id, input }) => ({
        id,
        type: "function",
        function: { name: "look_up", arguments: JSON.stringify(input) },
      })),
    }),
    answer: (calls) => calls.map(({ id, output }) => ({ role: "tool", tool_call_id: id, content: output })),
  },
  anthropic: {
    ask: (calls) => ({
      role: "assistant",
      content: calls.map(({ id, input }) => ({ type: "tool_use", id, name: "look_up", input })),
    }),
    answer: (calls) => [
      {
        role: "user",
        content: calls.map(({ id, output }) => ({ type: "tool_result", tool_use_id: id, content: output })),
      },
    ],
  },
  "ai-sdk": {
    ask: (calls) => ({
      role: "assistant",
      content: calls.map(({ id, input }) => ({ type: "tool-call", toolCallId: id, toolName: "look_up", input })),
    }),
    answer: (calls) =>
      calls.map(({ id, output }, n) => ({
        role: "tool",
        content: [
          {
            type: "tool-result",
            toolCallId: id,
            toolName: "look_up",
            output: n % 2 ? { type: "json", value: { type: "file", data: output } } : { type: "text", value: output },
          },
        ],
      })),
  },
};

const partsOf = ({ content }) => (Array.isArray(content) ? content : []);
const idsOf = (message, types) =>
  partsOf(message)
    .filter(({ type }) => types.includes(type))
    .map((part) => part.id ?? part.toolCallId ?? part.tool_use_id);

/** Each call must be answered once, by the messages right after it. Returns how many are still open at the end. */
export function assertPaired(messages) {
  let open = new Set();
  for (const message of messages) {
    const results = [message.tool_call_id ?? [], idsOf(message, ["tool_result", "tool-result"])].flat();
    for (const id of results) assert.ok(open.delete(id), `The result ${id} has no call before it`);
    if (results.length > 0) continue;
    assert.deepEqual([...open], [], "These calls have no result");
    assert.notEqual(message.role, "tool");
    open = new Set([...(message.tool_calls ?? []).map(({ id }) => id), ...idsOf(message, ["tool_use", "tool-call"])]);
  }
  return open.size;
}

const counted = new Map();

/** All that a model reads of a value: its strings, and a tool's data as JSON. */
function read(value, name) {
  if (value === null || name === "type" || name === "role") return 0;
  if (typeof value === "object" && name !== "input" && name !== "value") {
    return Object.entries(value).reduce((sum, [key, field]) => sum + read(field, key), 0);
  }
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (!counted.has(text)) counted.set(text, countTokens(text, { disallowedSpecial: new Set() }));
  return counted.get(text);
}

/** A window's size by GPT-4o's tokenizer, with 4 tokens around each message. */
export function realTokens({ system, messages }) {
  const all = messages[0]?.role === "system" ? messages : [{ content: system }, ...messages];
  return all.length * 4 + read(all);
}

/** The same numbers from 0 to below `n` for the same seed. */
export function randomOf(seed) {
  return (n) => {
    seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((seed / 2 ** 32) * n);
  };
}

/** A question and its answer, as everyday chat. */
export const exchange = (n) => [
  { role: "user", content: fillerTexts[(2 * n) % fillerTexts.length] },
  { role: "assistant", content: fillerTexts[(2 * n + 1) % fillerTexts.length] },
];

export const chat = (count, from = 0) => Array.from({ length: count }, (_, n) => exchange(from + n)).flat();

/** A tool's output, as lines of a log. */
export const log = (seed, lines) =>
  Array.from(
    { length: lines },
    (_, n) =>
      `2026-03-04 10:${10 + (n % 50)} worker ${seed} handled the request for item ${(seed * n) % 997} with status ok`,
  ).join("\n");
