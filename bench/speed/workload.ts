// What every contender is given: messages, questions and their vectors, and the exact neighbours to check against.

import { createHash } from "node:crypto";
import { MINILM } from "../../pkg/src/model/minilm.js";
import { TaskFailed } from "../../scripts/shell.ts";
import { type CachedEmbedder, cachedEmbedder } from "../recall/vectors/embedder.ts";
import { type CorpusName, type Message, readCorpus } from "./corpus.ts";
import type { Question } from "./realm/supplies.ts";
import { seeded } from "./statistics.ts";

const LARGEST: Record<CorpusName, number> = { short: 100_000, whole: 10_000 };
/** It embeds a corpus several times as fast as wasm does. */
const RUNTIME = "native";
const [BEYOND, QUESTIONS, ADDS, NEIGHBOURS] = [30_000, 200, 60, 10];
const COPY = / §(\d)$/;
/** Uniform noise of this width leaves a copy's vector at a cosine of about 0.95 from the real one. */
const NOISE = 0.06;

export interface Exact {
  all: number[][];
  /** Among the messages with even numbers. */
  half: number[][];
}

export class Workload {
  /** Names the messages and the model. */
  readonly key: string;
  readonly questions: Question[];
  /** Messages that no store holds. */
  readonly unseen: Message[];
  readonly #messages: Message[];
  #embedder: CachedEmbedder | undefined;

  /** Both corpora have the same questions. */
  constructor(file: string, corpus: CorpusName) {
    const { messages: short, questions } = readCorpus(file, "short", LARGEST.short + BEYOND);
    const asked = short
      .slice(LARGEST.short)
      .filter(({ role, content }) => role === "user" && /^[A-Z](\S* ){4,}\S+\?$/.test(content));
    if (asked.length < QUESTIONS) throw new TaskFailed(`${file} has too little text. Use LongMemEval's S file.`);
    const own = questions.slice(0, QUESTIONS);
    const more = asked.filter((_, i) => i % Math.floor(asked.length / QUESTIONS) === 0);
    this.questions = [...own, ...more.map(({ content, at }) => ({ text: content, now: at }))].slice(0, QUESTIONS);
    const messages = corpus === "short" ? short : readCorpus(file, corpus, LARGEST[corpus] + ADDS).messages;
    this.unseen = messages.splice(LARGEST[corpus]).slice(0, ADDS);
    this.#messages = messages;
    this.key = createHash("sha256")
      .update(JSON.stringify([MINILM.revision, RUNTIME, messages]))
      .digest("hex")
      .slice(0, 12);
  }

  /** Past `period`, the messages begin again as copies with a mark at their end. */
  messages(from: number, to: number, period: number): Message[] {
    return Array.from({ length: to - from }, (_, i) => {
      const [message, copy] = [this.#messages[(from + i) % period]!, Math.floor((from + i) / period)];
      if (copy === 0) return message;
      const [content, conversation] = [`${message.content} §${copy}`, `${message.conversation} §${copy}`];
      return { ...message, id: `m${from + i}`, content, conversation };
    });
  }

  async vectors(texts: string[]): Promise<Float32Array[]> {
    this.#embedder ??= cachedEmbedder({ runtime: RUNTIME });
    const real = await this.#embedder.embed(texts.map((text) => text.replace(COPY, "")));
    return real.map((vector, i) => {
      if (!COPY.test(texts[i]!)) return vector;
      const random = seeded(createHash("sha256").update(texts[i]!).digest().readInt32LE());
      return vector.map((value) => value + (random() - 0.5) * NOISE);
    });
  }

  /** By the f32 vectors, which have length 1. */
  async exact(size: number): Promise<Exact> {
    const vectors = await this.vectors(this.#messages.slice(0, size).map(({ content }) => content));
    const exact: Exact = { all: [], half: [] };
    for (const query of await this.vectors(this.questions.map(({ text }) => text))) {
      const cosines = vectors.map((vector) => dot(query, vector));
      exact.all.push(best(cosines, 1));
      exact.half.push(best(cosines, 2));
    }
    return exact;
  }
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i]! * b[i]!;
  return sum;
}

function best(scores: number[], step: number): number[] {
  let top: number[] = [];
  for (let i = 0; i < scores.length; i += step) {
    if (top.length === NEIGHBOURS && scores[i]! <= scores[top.at(-1)!]!) continue;
    top = [...top, i].toSorted((a, b) => scores[b]! - scores[a]!).slice(0, NEIGHBOURS);
  }
  return top;
}
