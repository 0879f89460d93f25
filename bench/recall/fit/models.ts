// The fits: which records answer a question, whether a later message replaces an earlier, and whether the memory
// has an answer at all. Each gives a function from the fold that is left out to the weights.

import type { Filter, Hit } from "../../../pkg/src/node.js";
import {
  adapted,
  type Case,
  fitBase,
  fitLogistic,
  fitRanking,
  type Ranking,
  refitSome,
  type Row,
  score,
  type Weights,
} from "./optimise.ts";
import { ask, collect, type Sample } from "./samples.ts";

/** As many as a search proposes by default, so that fitting sees the candidates that users get. */
const CANDIDATES = 100;
/** The data has no facts and hardly any codes or games, so these are not fitted. */
const SET_BY_HAND = ["fact", "inherited", "linked", "outdated", "retold", "codes", "complete", "follows"];
const ORDERED_BY_RULE = ["inherited", "outdated"];
/** Only these are also fitted to put a statement above the one that it replaces. */
const OF_TIME = ["recent", "fresh", "change", "change_topic"];
/** These follow from the comparisons, which follow from the other signals. */
const FROM_COMPARISONS = ["replaced", "replaces"];
const CONDITIONS = ["current", "former", "advice", "me", "overview", "named", "unembedded"];
/** A wanted record need not beat all the others together, only come among the first few. */
const ROOM = 3;
/** But it must beat the statement that it replaces, and that counts this many times. */
const OVER_OUTDATED = 3;
/** A new user has a handful of messages, so confidence has to hold there too. */
const SMALL_MEMORIES = [3, 30];
/** A pair of which no label says anything is seldom a replacement. One in this many is taken to be none. */
const UNLABELLED_PAIRS = 11;
/** A question that the history truly cannot answer says more than one whose evidence was hidden. */
const UNANSWERABLE = 4;

type Fit = (without: number) => Weights;

const namesIn = (weights: Weights, pattern: RegExp) => Object.keys(weights).filter((name) => pattern.test(name));

/** The shares of the signals that are not in `names` are the row's offset, but for the base. */
function row(names: string[], explanation: Hit["explanation"] = {}): Row {
  const others = Object.entries(explanation).filter(([name]) => name !== "base" && !names.includes(name));
  return {
    values: Float64Array.from(names, (name) => explanation[name]?.value ?? 0),
    offset: others.reduce((sum, [name, { share }]) => sum + (ORDERED_BY_RULE.includes(name) ? 0 : share), 0),
  };
}

const named = (names: string[], weights: Float64Array): Weights =>
  Object.fromEntries(names.map((name, n) => [name, Math.round(weights[n]! * 100) / 100]));

const conditional = (names: string[], weights: Float64Array): Weights =>
  named([...names, ...CONDITIONS.flatMap((condition) => names.map((name) => `${name}.${condition}`))], weights);

function collectRankings(samples: Sample[], names: string[], weights: Weights) {
  return collect<Ranking>(samples, async (question, sample) => {
    const { evidence, answerable, outdated = [] } = question;
    if (!answerable || evidence.length === 0 || sample.importance.relevance === 0) return [];
    const { results, conditions: degrees = {} } = await ask(sample, question, { limit: CANDIDATES, weights });
    const conditions = CONDITIONS.map((name) => degrees[name] ?? 0);
    const rows = results.map((hit) => row(names, hit.explanation));
    const among = (ids: string[], isIn = true) => rows.filter((_, n) => ids.includes(results[n]!.id) === isIn);
    const weight = sample.importance.relevance / Math.sqrt(evidence.length);
    // An outdated statement is on the matter too. Were it taken for a wrong answer, so would any plain match be.
    const onTheMatter = [...evidence, ...outdated];
    return [
      { wanted: among(onTheMatter), others: among(onTheMatter, false), conditions, weight, room: ROOM },
      { wanted: among(evidence), others: among(outdated), conditions, weight: weight * OVER_OUTDATED, room: 1 },
    ].filter(({ others }) => others.length > 0);
  });
}

export async function relevance(samples: Sample[], current: Weights): Promise<Fit> {
  const names = namesIn(current, /^(?!any_|later_|base$)\w+$/).filter(
    (name) => ![...SET_BY_HAND, ...FROM_COMPARISONS].includes(name),
  );
  const rankings = await collectRankings(samples, names, { ...current, later_base: -1000 });
  return (without) => {
    const fitted = fitRanking(
      rankings(without).filter(({ room }) => room === ROOM),
      names.length,
    );
    refitSome(
      fitted,
      rankings(without),
      OF_TIME.map((name) => names.indexOf(name)),
    );
    // The order is the same for any base. This one gives the wanted records a score of about one half.
    const wanted = rankings(without)
      .filter(({ room }) => room === ROOM)
      .flatMap((ranking) =>
        ranking.wanted.map((own) => ({
          conditions: ranking.conditions,
          logOdds: score(own, adapted(fitted, ranking)),
          weight: ranking.weight,
        })),
      );
    return { ...conditional(["base"], fitBase(wanted)), ...conditional(names, fitted) };
  };
}

export async function succession(samples: Sample[], current: Weights): Promise<Fit> {
  const rankings = await collectRankings(samples, FROM_COMPARISONS, current);
  return (without) => conditional(FROM_COMPARISONS, fitRanking(rankings(without), FROM_COMPARISONS.length));
}

export async function replacement(samples: Sample[], current: Weights): Promise<Fit> {
  const names = namesIn(current, /^later_/);
  const cases = await collect<Case>(samples, async (question, sample) => {
    const { evidence, outdated = [], category } = question;
    // LongMemEval labels both the old and the new statement as evidence. A former state is replaced by definition.
    if (evidence.length === 0 || ["knowledge-update", "former"].includes(category)) return [];
    const { comparisons = [] } = await ask(sample, question, { weights: current });
    return comparisons.flatMap(({ earlier, later, explanation }, n) => {
      const isLabelled = evidence.includes(earlier) || outdated.includes(earlier);
      const isTrue = outdated.includes(earlier) && evidence.includes(later);
      return isLabelled || n % UNLABELLED_PAIRS === 0
        ? { ...row(names, explanation), isTrue, weight: sample.importance.replacement }
        : [];
    });
  });
  return (without) => named(names, fitLogistic(cases(without), names.length));
}

export async function presence(samples: Sample[], current: Weights): Promise<Fit> {
  const names = namesIn(current, /^any_/);
  const cases = await collect<Case>(samples, async (question, sample) => {
    const { text, evidence, evidenceConversations, category } = question;
    const { history, importance, source } = sample;
    if (importance.presence === 0) return [];
    const others = history.conversations.filter(({ id }) => !evidenceConversations.includes(id));
    const said = others.flatMap(({ messages }) => messages.filter(({ role }) => role === "user").map(({ id }) => id));
    const few = (size: number) =>
      Array.from({ length: size }, (_, n) => said[(text.length * 31 + n * 97) % said.length]!);
    const views: [filter: Filter, isTrue: boolean, weight: number][] = [];
    if (category === "unanswerable") views.push([{}, false, UNANSWERABLE]);
    if (question.answerable && evidence.length > 0) {
      views.push([{}, true, 1]);
      // A life speaks of its main things in many conversations, so hiding one takes only a detail away.
      if (source !== "lives" || category === "detail")
        views.push([{ conversation: { nin: evidenceConversations } }, false, 1]);
      for (const size of ["locomo", "longmemeval", "paraphrases"].includes(source) ? SMALL_MEMORIES : []) {
        views.push([{ id: [...few(size), ...evidence] }, true, 1 / SMALL_MEMORIES.length]);
        views.push([{ id: few(size + evidence.length) }, false, 1 / SMALL_MEMORIES.length]);
      }
    }
    const found: Case[] = [];
    for (const [filter, isTrue, weight] of views) {
      const { explanation } = await ask(sample, question, { filter, weights: current });
      found.push({ ...row(names, explanation), isTrue, weight: weight * importance.presence });
    }
    return found;
  });
  return (without) => named(names, fitLogistic(cases(without), names.length));
}
