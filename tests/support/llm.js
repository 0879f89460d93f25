// A scripted OpenAI-compatible endpoint on loopback. Only this file knows how the prompts are laid out.
import { json } from "node:stream/consumers";
import { listen } from "./server.js";

const CORS = { "access-control-allow-origin": "*", "access-control-allow-headers": "authorization, content-type" };

/**
 * Starts the endpoint. The script may be changed while it runs:
 * - `extract({ role, text })` gives the facts in one message, as strings;
 * - `decide({ text, known })` gives `{ op, target }` for one new fact, where `known` holds the texts of
 *   the stored facts that the model is shown and `target` is one of them;
 * - `status`, when set, is answered instead, as an error.
 */
export async function scriptedLlm(script = {}) {
  const calls = [];

  function extraction({ messages }) {
    const facts = messages.flatMap((message) =>
      (script.extract?.(message) ?? []).map((text) => ({ text, sources: [message.n] })),
    );
    return { facts };
  }

  function arbitration({ cases }) {
    const decisions = cases.map(({ n, new: text, known }) => {
      const { op, target } = script.decide?.({ text, known: known.map((fact) => fact.text) }) ?? { op: "ADD" };
      return { n, op, id: known.find((fact) => fact.text === target)?.id };
    });
    return { decisions };
  }

  const server = await listen(async (request, response) => {
    const reply = (status, body) =>
      response.writeHead(status, { ...CORS, "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.method === "OPTIONS") return response.writeHead(204, CORS).end();
    if (request.url !== "/v1/chat/completions") return reply(404, { error: { message: "No such route" } });

    const body = await json(request);
    const task = JSON.parse(body.messages.findLast(({ role }) => role === "user").content);
    const kind = task.cases ? "arbitration" : "extraction";
    calls.push({ kind, model: body.model, authorization: request.headers.authorization, prompt: JSON.stringify(body) });
    if (script.status) return reply(script.status, { error: { message: "The script refuses this call" } });

    const content = JSON.stringify(task.cases ? arbitration(task) : extraction(task));
    reply(200, {
      object: "chat.completion",
      model: body.model,
      choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
      usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 },
    });
  });

  return {
    /** The `llm` option that points at this endpoint. */
    settings: { provider: "openai", baseUrl: `${server.url}/v1`, model: "scripted", apiKey: "test-key" },
    calls,
    close: server.close,
  };
}

/** An `extract` that looks each message's text up in a table of `text: fact`. */
export const factsFrom =
  (table) =>
  ({ text }) =>
    Object.hasOwn(table, text) ? [table[text]] : [];
