// Calls to the endpoint: a streamed reply, and the list of its models.
import { EventSourceParserStream } from "eventsource-parser/stream";
import { type Endpoint, PATIENCE_MS } from "./endpoint.ts";
import { type Payload, type Prompt, protocols } from "./protocols.ts";
import { noAnswer, refusal, Trouble } from "./trouble.ts";

/** Yields the reply in pieces, and ends early when `stop` is aborted. Every failure is a `Trouble`. */
export async function* streamReply(endpoint: Endpoint, prompt: Prompt, stop: AbortSignal): AsyncGenerator<string> {
  const protocol = protocols[endpoint.provider];
  const call = new AbortController();
  let timer = setTimeout(() => call.abort(), PATIENCE_MS);
  try {
    const body = { model: endpoint.model, stream: true, ...protocol.body(prompt) };
    const response = await send(endpoint, chatAddress(endpoint), AbortSignal.any([stop, call.signal]), body);
    let ended = !isStream(response);
    for await (const data of eventsOf(response)) {
      clearTimeout(timer);
      timer = setTimeout(() => call.abort(), PATIENCE_MS);
      if (data === "[DONE]") return;
      const payload = parse(data);
      if (payload.error) throw refusal(response.status, data, endpoint.apiKey);
      ended ||= protocol.ends(payload);
      const text = protocol.text(payload);
      if (text && typeof text === "string") yield text;
      if (protocol.isCut(payload)) throw new Trouble("length");
    }
    if (!ended) throw new Trouble("broken");
  } catch (error) {
    if (stop.aborted) return;
    if (call.signal.aborted) throw new Trouble("silent");
    throw error instanceof Trouble ? error : new Trouble("broken");
  } finally {
    clearTimeout(timer);
    call.abort();
  }
}

function chatAddress({ provider, baseUrl }: Endpoint): URL {
  const url = new URL(baseUrl);
  url.pathname = protocols[provider].path(url.pathname.replace(/\/+$/, ""));
  return url;
}

async function send({ provider, apiKey }: Endpoint, url: URL, signal: AbortSignal, body?: object) {
  const response = await fetch(url, {
    ...(body && { method: "POST", body: JSON.stringify(body) }),
    headers: { ...(body && { "content-type": "application/json" }), ...protocols[provider].headers(apiKey) },
    credentials: "omit",
    // Following a redirect could hand the key to another site.
    redirect: "manual",
    signal,
  }).catch(async () => {
    throw await noAnswer(url, signal);
  });
  if (response.type === "opaqueredirect") throw new Trouble("address");
  if (!response.ok) throw refusal(response.status, await response.text(), apiKey);
  return response;
}

const isStream = (response: Response) => response.headers.get("content-type")?.includes("text/event-stream") ?? false;

async function* eventsOf(response: Response): AsyncGenerator<string> {
  if (!response.body || !isStream(response)) return yield await response.text();
  // Read by hand, because Safari cannot iterate a stream.
  const events = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (let next = await events.read(); !next.done; next = await events.read()) {
    if (next.value.data) yield next.value.data;
  }
}

function parse(data: string): Payload {
  try {
    return Object(JSON.parse(data)) as Payload;
  } catch {
    throw new Trouble("address");
  }
}

/** The names of the models that the endpoint offers, at least one. Every failure is a `Trouble`. */
export async function listModels(endpoint: Endpoint, stop: AbortSignal): Promise<string[]> {
  const url = protocols[endpoint.provider].models(chatAddress(endpoint));
  const response = await send(endpoint, url, stop).catch((trouble: Trouble) => {
    throw ["address", "model", "refused"].includes(trouble.cause) ? new Trouble("unlisted", trouble.detail) : trouble;
  });
  const { data } = Object(await response.json().catch(() => undefined)) as { data?: ({ id?: unknown } | null)[] };
  const names = (Array.isArray(data) ? data : []).map((model) => model?.id).filter((id) => typeof id === "string");
  if (names.length === 0) throw new Trouble("unlisted");
  return [...new Set(names)];
}

/** Resolves at the model's first word. */
export async function testEndpoint(endpoint: Endpoint, stop: AbortSignal): Promise<void> {
  const prompt: Prompt = { system: "Answer in one word.", messages: [{ role: "user", content: "Hello." }] };
  for await (const piece of streamReply(endpoint, prompt, stop)) if (piece.trim()) return;
  throw new Trouble("silent");
}
