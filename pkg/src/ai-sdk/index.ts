// `purrsist/ai-sdk`: middleware that recalls before each call of a model, and stores the exchange.
//
// Its types are structural, so the package does not depend on `ai`.

import { fields, invalid } from "../checks.js";
import { commandsOf } from "../command.js";
import { MemoryError, toMemoryError } from "../error.js";
import type { ContextOptions } from "../generated/types.js";
import { LONGEST_TIMER_MS } from "../jobs/waiting.js";
import type { Memory } from "../memory.js";
import { targetOf } from "../tools/tool.js";
import { markedForCache, noteTime, stamped, withNote } from "./binding.js";
import { exchange } from "./exchange.js";
import { NOTE, type PromptMessage, queryOf, type Said, split } from "./messages.js";
import { type Reply, replyMessage, watchStream } from "./reply.js";

export interface MiddlewareOptions {
  /** The conversation that messages are stored in. */
  conversation?: string | undefined;
  /** Writes to this scope, and reads it together with the unscoped records. */
  scope?: string | undefined;
  /** Options for `memory.context`, such as `tokens`. `false` only stores. */
  recall?: ContextOptions | false | undefined;
  /** How long a call waits for each step of the memory before it goes on without. Default: 10,000. */
  timeoutMs?: number | undefined;
  /** Hears of each failure of the memory. The chat goes on. Default: `console.error`. */
  onError?: ((error: MemoryError) => void) | undefined;
}

type Call = { prompt: readonly PromptMessage[]; abortSignal?: AbortSignal | undefined };

/** What `wrapLanguageModel` takes as `middleware`. */
export interface MemoryMiddleware {
  readonly specificationVersion: "v4";
  wrapGenerate<Params extends Call, Result extends Reply>(
    this: void,
    call: { params: Params; model: { doGenerate(params: Params): PromiseLike<Result> } },
  ): Promise<Result>;
  wrapStream<Params extends Call, Result extends { stream: ReadableStream<{ type: string }> }>(
    this: void,
    call: { params: Params; model: { doStream(params: Params): PromiseLike<Result> } },
  ): Promise<Result>;
}

const OPTIONS = ["conversation", "scope", "recall", "timeoutMs", "onError"];

export function memoryMiddleware(memory: Memory, options?: MiddlewareOptions): MemoryMiddleware {
  const given = fields(options, "options", OPTIONS) as MiddlewareOptions;
  const { conversation, recall = {}, timeoutMs = 10_000, onError = console.error } = given;
  const { scope } = targetOf(memory, given.scope);
  if (conversation !== undefined && (typeof conversation !== "string" || !conversation)) {
    invalid("conversation must be text that is not empty.");
  }
  if (recall !== false && (typeof recall !== "object" || !recall)) invalid("recall must be an object, or false.");
  if (typeof timeoutMs !== "number" || !(timeoutMs > 0)) invalid("timeoutMs must be a number above 0.");
  if (typeof onError !== "function") invalid("onError must be a function.");
  const where = { conversation, scope };
  const run = commandsOf(memory);

  /** Never rejects, and never takes longer than the timeout. */
  async function guarded<Result>(what: string, work: () => Promise<Result>): Promise<Result | undefined> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const late = new Promise<never>((_, reject) => {
      const message = `${what} took over ${timeoutMs} ms, so the chat went on. Check the memory, or raise timeoutMs.`;
      timer = setTimeout(() => reject(new MemoryError("storage_busy", message)), Math.min(timeoutMs, LONGEST_TIMER_MS));
    });
    try {
      return await Promise.race([work(), late]);
    } catch (thrown) {
      (async () => onError(toMemoryError(thrown, "internal", `${what} failed`)))().catch(console.error);
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }

  /** With `at`, as it was then, so that a turn's note stays the same while the model calls tools. */
  async function recalled(said: Said[], at: number | undefined): Promise<string> {
    const query = queryOf(said);
    if (!recall || query.length === 0) return "";
    const [blocks, context] = await Promise.all([
      memory.blocks({ scope, pinned: true }),
      memory.context(query, {
        ...(!recall.allScopes && { scope }),
        ...(at && { knownAt: at }),
        ...recall,
        blocks: false,
      }),
    ]);
    const notes = blocks.flatMap(({ name, lines }) => {
      const known = lines.filter((line) => at === undefined || Date.parse(line.at) <= at);
      const text = known.map((line) => line.text).join("\n");
      return text ? `Your memory block ${JSON.stringify(name)} holds these notes: ${JSON.stringify(text)}\n` : [];
    });
    return notes.join("") + (context.items.length > 0 ? context.text : "");
  }

  async function begin<Params extends Call>(params: Params) {
    // Messages of the assistant at the very end are the start of its reply, and have to stay last.
    const end = params.prompt.findLastIndex(({ role }) => role !== "assistant") + 1;
    const { history, fresh } = split(params.prompt.slice(0, end));
    const requests = params.prompt.flatMap(({ role }, n) => (role === "user" ? [n] : []));
    const position = (requests.at(-1) ?? -1) + 1;
    const since = noteTime(params.prompt.slice(position));
    const note = await guarded("Recalling", () => recalled([...history, ...fresh], since));
    const at = since ?? Date.now();
    // What the user said is kept even if the call fails. The model does not wait for it.
    let storing: Awaited<ReturnType<typeof exchange>> | undefined;
    const asked = guarded("Storing", async () => {
      storing = await exchange(run, where, history, fresh);
      await storing.ask();
    });

    async function finish(reply: Reply): Promise<void> {
      const message = replyMessage(reply);
      await asked;
      if (message && !params.abortSignal?.aborted) await guarded("Storing", async () => storing?.answer(message));
    }

    // The request before this one is marked too, because Anthropic looks only 20 blocks back from a mark.
    const prompt = note ? markedForCache(params, requests.slice(-2).toReversed()) : params.prompt;
    const bound = recall && (await guarded("Recalling", () => withNote(prompt, position, note ? NOTE + note : "")));
    return {
      sent: bound ? { ...params, prompt: bound.sent } : params,
      stamp: <Part extends { type: string }>(part: Part) =>
        bound ? stamped(part, { at, prefix: bound.prefix }) : part,
      asked,
      finish,
    };
  }

  return {
    specificationVersion: "v4",
    async wrapGenerate({ params, model }) {
      const { sent, stamp, asked, finish } = await begin(params);
      const result = await orAfter(() => model.doGenerate(sent), asked);
      await finish(result);
      return { ...result, content: result.content.map(stamp) };
    },
    async wrapStream({ params, model }) {
      const { sent, stamp, asked, finish } = await begin(params);
      const result = await orAfter(() => model.doStream(sent), asked);
      return { ...result, stream: result.stream.pipeThrough(watchStream(finish, stamp)) };
    },
  };
}

/** A failure waits for the write in flight, because a server may stop as soon as it has answered. */
async function orAfter<Result>(call: () => PromiseLike<Result>, write: Promise<unknown>): Promise<Result> {
  try {
    return await call();
  } catch (thrown) {
    await write;
    throw thrown;
  }
}
