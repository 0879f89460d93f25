// A scripted chat endpoint on loopback that streams, in OpenAI's and Anthropic's protocols.
import { json } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { scriptedLlm } from "./llm.js";
import { listen } from "./server.js";

const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers":
    "authorization, content-type, x-api-key, anthropic-version, anthropic-dangerous-direct-browser-access",
};

const event = (data) => `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;

const protocols = {
  "/v1/chat/completions": {
    key: (headers) => headers.authorization?.replace("Bearer ", ""),
    start: `: waiting\n\n${event({ choices: [{ delta: { role: "assistant" } }] })}`,
    piece: (content) => event({ choices: [{ delta: { content } }] }),
    end: (isCut) => `${event({ choices: [{ delta: {}, finish_reason: isCut ? "length" : "stop" }] })}data: [DONE]\n\n`,
  },
  "/v1/messages": {
    key: (headers) => headers["anthropic-dangerous-direct-browser-access"] && headers["x-api-key"],
    start:
      event({ type: "message_start", message: { role: "assistant", content: [] } }) +
      event({ type: "content_block_delta", index: 0, delta: { type: "thinking_delta", thinking: "Let me see." } }),
    piece: (text) => event({ type: "content_block_delta", index: 1, delta: { type: "text_delta", text } }),
    end: (isCut) =>
      event({ type: "message_delta", delta: { stop_reason: isCut ? "max_tokens" : "end_turn" } }) +
      event({ type: "message_stop" }),
  },
};

/**
 * Starts the endpoint, which knows one model and one key. The script may be changed while it runs:
 * - `reply(call)` gives the reply as a string, or as an iterable of pieces, which may be asynchronous;
 * - `isCut` ends each reply as too long, and `failure` is the message of a 503 that takes its place;
 * - `models` are the names that it lists;
 * - `cors: false` leaves out the CORS headers;
 * - a call that is not streamed is the memory's own, and is answered by `scriptedLlm` with the same script.
 *
 * `chats` and `background` list the two kinds of call. A chat's `closed` resolves when its connection has ended.
 */
export async function scriptedChat(script = {}) {
  const llm = await scriptedLlm(script);
  const { model, apiKey } = llm.settings;
  const chats = [];

  const server = await listen(async (request, response) => {
    const cors = script.cors === false ? {} : CORS;
    const send = (status, text) =>
      response.writeHead(status, { ...cors, "content-type": "application/json" }).end(text);
    const refuse = (status, message) => send(status, JSON.stringify({ error: { message } }));
    if (request.method === "OPTIONS") return response.writeHead(204, cors).end();
    if (request.method === "GET" && /^\/v1\/models(\?|$)/.test(request.url)) {
      if (!Object.values(protocols).some(({ key }) => key(request.headers) === apiKey)) return refuse(401, "Wrong key");
      return send(200, JSON.stringify({ data: (script.models ?? [model]).map((id) => ({ id })) }));
    }
    const protocol = protocols[request.url];
    if (!protocol || request.method !== "POST") return refuse(404, "No such route");
    const body = await json(request).catch(() => {});
    if (!body) return response.destroy();
    const key = protocol.key(request.headers);
    if (key !== apiKey) return refuse(401, `Incorrect key: ${key}`);
    if (body.model !== model) return refuse(404, `The model ${body.model} does not exist`);

    if (!body.stream) {
      const call = { method: "POST", body: JSON.stringify(body) };
      const answer = await fetch(new URL(request.url, llm.settings.baseUrl), call).catch(() => {});
      return answer ? send(answer.status, await answer.text()) : response.destroy();
    }

    if (script.failure) return refuse(503, script.failure);
    const closed = new Promise((resolve) => response.on("close", resolve));
    const call = { body, prompt: JSON.stringify(body), question: body.messages.at(-1).content, closed };
    chats.push(call);
    response.writeHead(200, { ...cors, "content-type": "text/event-stream" }).write(protocol.start);
    const reply = script.reply?.(call) ?? "Purr.";
    for await (const piece of typeof reply === "string" ? reply.split(/(?<= )/) : reply) {
      // In two writes, because a network splits events anywhere.
      const bytes = Buffer.from(protocol.piece(piece));
      response.write(bytes.subarray(0, -9));
      await setImmediate();
      response.write(bytes.subarray(-9));
    }
    response.end(protocol.end(script.isCut));
  });

  return {
    settings: { ...llm.settings, baseUrl: `${server.url}/v1` },
    chats,
    background: llm.calls,
    close: () => Promise.all([server.close(), llm.close()]),
  };
}
