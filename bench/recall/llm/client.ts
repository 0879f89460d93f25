// Calls to an OpenAI-compatible endpoint: counted, capped, and never paid for twice.

import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Journal } from "../journal.ts";
import { tokensOf } from "../tokens.ts";

export interface Endpoint {
  baseUrl: string;
  apiKey: string | undefined;
  /** More fields for each request. */
  extraBody: Record<string, unknown>;
}

export interface Usage {
  calls: number;
  inputTokens: number;
  outputTokens: number;
}

export interface Reply extends Usage {
  text: string;
}

interface Completion {
  choices?: { message?: { content?: unknown } }[];
  usage?: { prompt_tokens?: number; completion_tokens?: number };
}

/** The run cannot go on now. What it has finished stands. */
export class Stopped extends Error {}

const FAILURES_IN_A_ROW = 4;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 60_000;
const TIMEOUT_MS = 120_000;

export class Llm {
  /** By this process. Replies from the journal cost nothing. */
  readonly spent: Usage = { calls: 0, inputTokens: 0, outputTokens: 0 };
  readonly endpoint: Endpoint;
  readonly #budget: number;
  readonly #replies: Journal<Reply>;
  readonly #stop = new AbortController();
  #failures = 0;
  #retryAfterMs = 0;

  /** No call starts once `budget` tokens are spent. */
  constructor(endpoint: Endpoint, budget: number, replies: Journal<Reply>) {
    this.endpoint = endpoint;
    this.#budget = budget;
    this.#replies = replies;
  }

  /** Aborts with a `Stopped`. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  async ask(model: string, system: string, user: string): Promise<Reply> {
    const { baseUrl, apiKey, extraBody } = this.endpoint;
    const url = `${baseUrl.replace(/\/+$/, "")}/chat/completions`;
    const messages = [
      { role: "system", content: system },
      { role: "user", content: user },
    ];
    const body = JSON.stringify({ ...extraBody, model, messages });
    const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
    const key = createHash("sha256").update(url).update(body).digest("hex");

    let reply = this.#replies.get(key);
    while (!reply) {
      ({ reply } = await this.#call(url, { method: "POST", headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) }));
      if (reply) this.#replies.set(key, reply);
      else await sleep(Math.max(this.#retryAfterMs, FIRST_PAUSE_MS * 2 ** (this.#failures - 1)));
    }
    return reply;
  }

  /** For the engine's own calls, which then share the count, the budget and the limit on failures. */
  readonly fetch: typeof fetch = async (url, init) => (await this.#call(url, init)).response ?? Response.error();

  async #call(url: RequestInfo | URL, init?: RequestInit): Promise<{ response?: Response; reply?: Reply }> {
    if (this.spent.inputTokens + this.spent.outputTokens >= this.#budget) {
      this.#stop.abort(new Stopped(`The budget of ${this.#budget} LLM tokens is spent.`));
    }
    this.signal.throwIfAborted();

    let response: Response | undefined;
    try {
      response = await fetch(url, init);
      this.#retryAfterMs = Math.min(Number(response.headers.get("retry-after")) * 1000 || 0, LONGEST_PAUSE_MS);
      const body = await response.clone().text();
      if (!response.ok) throw new Error(`HTTP ${response.status}, ${body.slice(0, 200)}`);
      const reply = this.#count(JSON.parse(body) as Completion, String(init?.body));
      this.#failures = 0;
      return { response, reply };
    } catch (error) {
      if (++this.#failures >= FAILURES_IN_A_ROW) {
        const { message } = ((error as Error).cause ?? error) as Error;
        const last = this.endpoint.apiKey ? message.replaceAll(this.endpoint.apiKey, "[key]") : message;
        this.#stop.abort(new Stopped(`The LLM failed ${this.#failures} times in a row. The last time: ${last}`));
      }
      this.signal.throwIfAborted();
      return { response };
    }
  }

  /** Tokens are the endpoint's figures where it gives them. A reply with no text is paid for too. */
  #count({ choices, usage }: Completion, request: string): Reply {
    const content = choices?.[0]?.message?.content;
    const text = typeof content === "string" ? content.trim() : "";
    const inputTokens = usage?.prompt_tokens ?? tokensOf(request);
    const outputTokens = usage?.completion_tokens ?? tokensOf(text);
    this.spent.calls++;
    this.spent.inputTokens += inputTokens;
    this.spent.outputTokens += outputTokens;
    if (text === "") throw new Error("The reply held no text.");
    return { text, calls: 1, inputTokens, outputTokens };
  }
}
