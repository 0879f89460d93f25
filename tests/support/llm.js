// A scripted LLM on loopback, in OpenAI's and Anthropic's protocols. Only this file knows how the prompts are laid out.
import { json } from "node:stream/consumers";
import { listen } from "./server.js";

const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers":
    "authorization, content-type, x-api-key, anthropic-version, anthropic-dangerous-direct-browser-access",
  "access-control-expose-headers": "retry-after",
};

const answers = {
  extraction({ messages }, script) {
    const cited = (fact, { n }) => ({ sources: [n], ...(typeof fact === "string" ? { text: fact } : fact) });
    return { facts: messages.flatMap((said) => (script.extract?.(said) ?? []).map((fact) => cited(fact, said))) };
  },
  arbitration({ cases }, script) {
    const decisions = cases.map(({ n, new: text, known }) => {
      const { target, ...rest } = script.decide?.({ text, known: known.map((fact) => fact.text) }) ?? { op: "ADD" };
      return { n, id: known.find((fact) => fact.text === target)?.id, ...rest };
    });
    return { decisions };
  },
  summary: (task, script) => ({ summary: script.summarize?.(task) ?? "The user and the assistant talked." }),
};

function read(messages) {
  const task = JSON.parse(messages.findLast(({ role }) => role === "user").content);
  return { task, kind: task.cases ? "arbitration" : task.messages ? "extraction" : "summary" };
}

/** The script as an app's own LLM function. */
export const scriptedFunction =
  (script) =>
  ({ messages }) => {
    const { task, kind } = read(messages);
    return JSON.stringify(answers[kind](task, script));
  };

const envelopes = {
  "/v1/chat/completions": (content, cut) => ({
    object: "chat.completion",
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: cut ? "length" : "stop" }],
    usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 },
  }),
  "/v1/messages": (text, cut) => ({
    type: "message",
    role: "assistant",
    content: [
      { type: "thinking", thinking: 'Perhaps {"facts":[]}.' },
      { type: "text", text },
    ],
    stop_reason: cut ? "max_tokens" : "end_turn",
    usage: { input_tokens: 100, output_tokens: 20 },
  }),
};

/**
 * Starts the endpoint. The script may be changed while it runs:
 * - `extract({ role, text })` gives the facts in one message, as strings or as `{ text, quote, entities, triples }`;
 * - `decide({ text, known })` gives `{ op, target }` for one new fact, where `known` holds the texts of
 *   the stored facts that the model is shown and `target` is one of them;
 * - `summarize({ conversation })` gives a summary;
 * - `status`, when set, is answered instead, as an error;
 * - `intercept(call, content)` sees each call and the text of its scripted answer, and may take its time. It may
 *   return another `{ content, cut }`, a whole `{ status, headers, body }`, or `{ hangUp: true }`.
 */
export async function scriptedLlm(script = {}) {
  const calls = [];

  const server = await listen(async (request, response) => {
    const reply = (status, body, headers) =>
      response.writeHead(status, { ...CORS, "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    if (request.method === "OPTIONS") return response.writeHead(204, CORS).end();
    const envelope = envelopes[request.url];
    if (!envelope) return reply(404, { error: { message: "No such route" } });

    const body = await json(request).catch(() => {});
    if (!body) return response.destroy();
    const { headers } = request;
    const call = {
      ...read(body.messages),
      model: body.model,
      authorization: headers.authorization,
      headers,
      body,
      prompt: JSON.stringify(body),
      at: Date.now(),
    };
    calls.push(call);
    if (script.status) return reply(script.status, { error: { message: "The script refuses this call" } });

    const scripted = JSON.stringify(answers[call.kind](call.task, script));
    const instead = (await script.intercept?.(call, scripted)) || {};
    if (instead.hangUp) return response.destroy();
    if (instead.status) {
      return reply(instead.status, instead.body ?? { error: { message: "Not now" } }, instead.headers);
    }
    reply(200, { model: body.model, ...envelope(instead.content ?? scripted, instead.cut) });
  });

  return {
    /** The `llm` option that points at this endpoint. */
    settings: { provider: "openai", baseUrl: `${server.url}/v1`, model: "scripted", apiKey: "test-key" },
    calls,
    close: server.close,
  };
}

/** An `extract` that looks each message's text up in a table of `text: fact`, or `text: [facts]`. */
export const factsFrom =
  (table) =>
  ({ text }) =>
    Object.hasOwn(table, text) ? [table[text]].flat() : [];

/** A `decide` for a table of `fact: rival`. Whichever of a pair is new updates the other. */
export const rivals =
  (table) =>
  ({ text, known }) => {
    const target = known.find((other) => table[text] === other || table[other] === text);
    return target ? { op: "UPDATE", target } : { op: "ADD" };
  };

/** Holds back the next call of this kind. `arrived` resolves when it is in flight, and `release` answers it. */
export function holdNextCall(script, kind = "extraction") {
  let release;
  const released = new Promise((resolve) => (release = () => resolve()));
  const arrived = new Promise((resolve) => {
    script.intercept = (call) => {
      if (call.kind !== kind) return undefined;
      delete script.intercept;
      resolve(call);
      return released;
    };
  });
  return { arrived, release };
}
