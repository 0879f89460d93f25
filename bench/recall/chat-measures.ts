// What a turn in a real chat needs besides its evidence: no false denial, the present, the instructions, and no waste.

import type { History, Question } from "./datasets/index.ts";
import type { Asked, System } from "./systems/system.ts";

/** The default budget of `context`. */
export const DEFAULT_TOKENS = 1500;
/** How far down a search the current and the outdated statement are looked for. */
const DEPTH = 100;

interface Turn {
  system: System;
  asked: Asked;
  question: Question;
  history: History;
}

export interface ChatMeasure {
  kind: "chat";
  /** Its scores are counts, not shares. */
  isCount?: boolean;
  /** `undefined` for a turn to which it does not apply. */
  score(turn: Turn): Promise<number | undefined>;
}

const contextOf = ({ system, asked }: Turn) => system.context(asked, DEFAULT_TOKENS);

/** Either of the two lines that say what the memory lacks. Stored text never starts a line. */
const denies = async (turn: Turn) => Number(/^Nothing /m.test((await contextOf(turn)).text));

export const CHAT_MEASURES: ({ name: string; title: string } & ChatMeasure)[] = [
  {
    name: "denied",
    title: "Answerable turns that are denied",
    kind: "chat",
    score: async (turn) => (turn.question.answerable ? denies(turn) : undefined),
  },
  {
    name: "rightlyDenied",
    title: "Unanswerable turns that are denied",
    kind: "chat",
    score: async (turn) => (turn.question.category === "unanswerable" ? denies(turn) : undefined),
  },
  {
    name: "current",
    title: "The current statement ranks above the outdated",
    kind: "chat",
    async score({ system, asked, question: { evidence, outdated = [] } }) {
      if (outdated.length === 0) return undefined;
      const first = (await system.search(asked, DEPTH)).flat().find((id) => [...evidence, ...outdated].includes(id));
      return Number(first !== undefined && evidence.includes(first));
    },
  },
  {
    name: "instructions",
    title: "Standing instructions in the context",
    kind: "chat",
    async score(turn) {
      const [{ messages }, { instructions = [] }] = [await contextOf(turn), turn.history];
      return instructions.length === 0
        ? undefined
        : instructions.filter((id) => messages.includes(id)).length / instructions.length;
    },
  },
  {
    name: "idleTokens",
    title: "Tokens for a turn that needs no memory",
    kind: "chat",
    isCount: true,
    score: async (turn) => (turn.question.category === "none" ? (await contextOf(turn)).tokens : undefined),
  },
];
