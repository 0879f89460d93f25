// A scripted chat model on loopback. Like the providers that it stands in for, it refuses a malformed request.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { listen } from "./server.js";

const CORS = { "access-control-allow-origin": "*", "access-control-allow-headers": "*, authorization" };

function only(object, ...allowed) {
  for (const name of Object.keys(object)) assert.ok(allowed.includes(name), `Unknown field ${name}`);
}

function checkTool(name, schema) {
  assert.match(name, /^[\w-]{1,64}$/);
  assert.equal(schema.type, "object");
}

export const rules = {
  "/v1/chat/completions"({ messages, tools = [] }) {
    for (const tool of tools) checkTool(tool.function.name, tool.function.parameters);
    const waiting = new Set();
    for (const message of messages) {
      only(message, "role", "content", "name", "tool_calls", "tool_call_id", "refusal");
      assert.match(message.role, /^(system|developer|user|assistant|tool)$/);
      assert.ok(message.content != null || message.tool_calls?.length, "A message has no content");
      if (message.role === "tool") assert.ok(waiting.delete(message.tool_call_id), "A result has no call");
      else assert.equal(waiting.size, 0, "A call has no result");
      for (const call of message.tool_calls ?? []) waiting.add(call.id);
    }
    assert.equal(waiting.size, 0, "A call has no result");
  },
  "/v1/responses"({ input, tools }) {
    for (const { name, parameters, strict } of tools) {
      checkTool(name, parameters);
      if (strict !== false) assert.deepEqual(parameters.required, Object.keys(parameters.properties));
    }
    const ids = (type) => input.filter((item) => item.type === type).map((item) => item.call_id);
    assert.deepEqual(ids("function_call_output"), ids("function_call"), "Calls and results differ");
  },
  "/v1/messages"({ messages, tools = [] }) {
    for (const tool of tools) {
      if (tool.type) assert.deepEqual(tool, { type: "memory_20250818", name: "memory" });
      else checkTool(tool.name, tool.input_schema);
    }
    assert.equal(messages[0].role, "user");
    let waiting = [];
    for (const message of messages) {
      only(message, "role", "content");
      assert.match(message.role, /^(user|assistant)$/);
      const parts = typeof message.content === "string" ? [{ type: "text", text: message.content }] : message.content;
      assert.ok(parts.length > 0 && parts.every((part) => part.type !== "text" || part.text.trim()), "Empty content");
      const results = parts.filter(({ type }) => type === "tool_result");
      assert.deepEqual(results, parts.slice(0, results.length), "Results must come first");
      assert.deepEqual(
        results.map((part) => part.tool_use_id),
        waiting,
        "Calls and results differ",
      );
      waiting = parts.filter(({ type }) => type === "tool_use").map(({ id }) => id);
    }
    assert.deepEqual(waiting, [], "A call has no result");
  },
};

const asFunctions = (calls) =>
  calls.map(({ id, name, input }) => ({ id, type: "function", function: { name, arguments: JSON.stringify(input) } }));

const envelopes = {
  "/v1/chat/completions": ({ text = null, calls, finish, number }) => ({
    id: `completion-${number}`,
    object: "chat.completion",
    choices: [
      {
        index: 0,
        message: {
          role: "assistant",
          content: text,
          refusal: null,
          ...(calls.length > 0 && { tool_calls: asFunctions(calls) }),
        },
        finish_reason: finish,
      },
    ],
  }),
  "/v1/responses": ({ text, calls }) => ({
    id: "response",
    object: "response",
    output: [
      ...(text ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }] : []),
      ...asFunctions(calls).map((call) => ({ type: "function_call", call_id: call.id, ...call.function })),
    ],
  }),
  "/v1/messages": ({ text, calls }) => ({
    id: "message",
    type: "message",
    role: "assistant",
    content: [...(text ? [{ type: "text", text }] : []), ...calls.map((call) => ({ type: "tool_use", ...call }))],
    stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
    usage: { input_tokens: 1, output_tokens: 1 },
  }),
};

function stream(response, { text = "", calls, finish, breaks }) {
  const send = (data) => response.write(`data: ${JSON.stringify(data)}\n\n`);
  const delta = (delta, finish_reason = null) => send({ id: "chunk", choices: [{ index: 0, delta, finish_reason }] });
  response.writeHead(200, { ...CORS, "content-type": "text/event-stream" });
  for (const content of text.match(/\S+\s*/g) ?? []) delta({ content });
  if (breaks === "hang") return;
  if (breaks === "error") send({ error: { message: "The model fell over" } });
  if (breaks) return void response.end();
  if (calls.length > 0) delta({ tool_calls: asFunctions(calls).map((call, index) => ({ index, ...call })) });
  delta({}, finish);
  response.end("data: [DONE]\n\n");
}

/**
 * Speaks OpenAI's Chat Completions, streamed too, its Responses, and Anthropic's Messages. Each request takes the
 * next of `replies`: text, `{ text, calls: [[name, input]], finish, breaks, status }`, or a function from the
 * request's body to either. `breaks` ends a stream badly: by "error", by "end", or not at all by "hang".
 */
export async function scriptedChat() {
  const [replies, requests] = [[], []];
  let lastId = 0;
  /** Anthropic's runner leaves the conversation with the server, and sends only what is new. */
  let thread = [];
  const server = await listen(async (request, response) => {
    const send = (status, body) =>
      response
        .writeHead(status, { ...CORS, "content-type": "application/json", "retry-after-ms": 1 })
        .end(JSON.stringify(body));
    if (request.method === "OPTIONS") return response.writeHead(204, CORS).end();
    try {
      const body = await json(request);
      if (body.thread?.type === "continue") body.messages.unshift(...thread);
      requests.push(body);
      const route = request.url.split("?")[0];
      rules[route](body);
      const next = replies.shift() ?? assert.fail("The script has no more replies");
      const given = typeof next === "function" ? next(body) : next;
      if (given.status) return send(given.status, { error: { message: "Not now" } });
      const calls = (given.calls ?? []).map(([name, input]) => ({ id: `call_${++lastId}`, name, input }));
      const finish = calls.length > 0 ? "tool_calls" : "stop";
      const reply = {
        finish,
        number: requests.length,
        ...(typeof given === "string" ? { text: given } : given),
        calls,
      };
      if (body.thread) thread = [...body.messages, { role: "assistant", content: envelopes[route](reply).content }];
      return body.stream ? stream(response, reply) : send(200, envelopes[route](reply));
    } catch (error) {
      return send(400, { error: { message: error.message } });
    }
  });
  return { url: server.url, baseURL: `${server.url}/v1`, replies, requests, close: server.close };
}
