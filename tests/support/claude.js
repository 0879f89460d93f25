// Anthropic's Messages API on loopback, with two of its rules: thinking is bound to its prefix, and prompts are cached.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { json } from "node:stream/consumers";
import { rules } from "./providers.js";
import { listen } from "./server.js";

/** How many blocks before a breakpoint the cache is searched. */
const LOOK_BACK = 20;

const hash = (value) => createHash("sha256").update(JSON.stringify(value)).digest("base64");
const blocksOf = (content = []) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const isThinking = ({ block }) => block.type === "thinking" || block.type === "redacted_thinking";

/** The request as one list of blocks, and the positions of its breakpoints. */
function read({ tools = [], system, messages, cache_control: automatic }) {
  const given = [{ role: "tools", content: tools }, { role: "system", content: system }, ...messages].flatMap(
    ({ role, content }) => blocksOf(content).map((block) => ({ role, block })),
  );
  const marks = given.flatMap(({ block }, n) => (block.cache_control ? [{ n, ...block.cache_control }] : []));
  if (automatic) marks.push({ n: given.length - 1, ...automatic });
  assert.ok(marks.length <= 4, "A maximum of 4 blocks with cache_control may be provided");
  assert.doesNotMatch(marks.map(({ ttl = "5m" }) => ttl).join(), /5m.*1h/, "A 1h block must not follow a 5m block");
  const blocks = given.map(({ role, block }) => ({ role, block: { ...block, cache_control: undefined } }));
  return { blocks, marks: marks.map(({ n }) => n) };
}

/** Thinking may be left out from the start of a conversation, so only the block before this one counts. */
const prefixOf = (blocks) => hash(blocks.filter((entry) => !isThinking(entry)));
const signatureOf = (entry) => entry && (entry.block.signature ?? entry.block.data);

function stream(response, message) {
  const send = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", { message: { ...message, content: [], stop_reason: null } });
  for (const [index, block] of message.content.entries()) {
    const [start, ...deltas] = {
      text: [{ text: "" }, { type: "text_delta", text: block.text }],
      tool_use: [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }],
      redacted_thinking: [{}],
      thinking: [
        { thinking: "", signature: "" },
        { type: "thinking_delta", thinking: block.thinking },
        { type: "signature_delta", signature: block.signature },
      ],
    }[block.type];
    send("content_block_start", { index, content_block: { ...block, ...start } });
    for (const delta of deltas) send("content_block_delta", { index, delta });
    send("content_block_stop", { index });
  }
  send("message_delta", { delta: { stop_reason: message.stop_reason }, usage: message.usage });
  send("message_stop");
  response.end();
}

/**
 * Each request takes the next of `replies`, `{ text, calls: [[name, input]], thought, redacted }`, and thinks first.
 * `requests` has each one's `body`, its count of `blocks`, how many were `cached`, and how many were `thinking`.
 */
export async function scriptedClaude() {
  const [replies, requests, made, cache] = [[], [], new Map(), new Set()];
  function answer(body) {
    rules["/v1/messages"](body);
    const { blocks, marks } = read(body);
    for (const [n, entry] of blocks.entries()) {
      if (!isThinking(entry)) continue;
      const [bound, before] = [made.get(signatureOf(entry)), blocks.slice(0, n).findLast(isThinking)];
      const holds = bound?.prefix === prefixOf(blocks.slice(0, n)) && (!before || bound.after === signatureOf(before));
      assert.ok(holds, "Invalid `signature` in `thinking` block. The block is bound to a different conversation.");
    }
    const ends = marks.flatMap((mark) => Array.from({ length: Math.min(LOOK_BACK, mark + 1) }, (_, n) => mark + 1 - n));
    const cached = Math.max(0, ...ends.filter((end) => cache.has(hash(blocks.slice(0, end)))));
    for (const mark of marks) cache.add(hash(blocks.slice(0, mark + 1)));
    requests.push({ body, blocks: blocks.length, cached, thinking: blocks.filter(isThinking).length });

    const { text, calls = [], thought = "Let me see.", redacted } = replies.shift();
    const signature = hash(requests.length);
    made.set(signature, { prefix: prefixOf(blocks), after: signatureOf(blocks.findLast(isThinking)) });
    const content = [
      redacted ? { type: "redacted_thinking", data: signature } : { type: "thinking", thinking: thought, signature },
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map(([name, input], n) => ({ type: "tool_use", id: `toolu_${requests.length}_${n}`, name, input })),
    ];
    const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
    const usage = { input_tokens: 1, output_tokens: 1 };
    const id = `msg_${requests.length}`;
    return {
      id,
      type: "message",
      role: "assistant",
      model: body.model,
      content,
      stop_reason,
      stop_sequence: null,
      usage,
    };
  }
  const server = await listen(async (request, response) => {
    const send = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    try {
      const body = await json(request);
      return body.stream ? stream(response, answer(body)) : send(200, answer(body));
    } catch ({ message }) {
      return send(400, { type: "error", error: { type: "invalid_request_error", message } });
    }
  });
  return { url: server.url, replies, requests, close: server.close };
}
