// A run's figures: for each measure, an estimate by category and system.

import type { Row } from "./examine.ts";
import { MEASURES } from "./measures.ts";
import type { Method } from "./options.ts";
import { accuracy, auc, brier, type Estimate, estimate, mean, type Pair } from "./statistics.ts";

export interface Figure {
  title: string;
  /** Whether it is a share, to be shown in percent. */
  share: boolean;
  /** By category, "overall" first, then by system. */
  estimates: Record<string, Record<string, Estimate>>;
}

export function groupBy(rows: Row[], key: "category" | "history"): Map<string, Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) (groups.get(row[key]) ?? groups.set(row[key], []).get(row[key]))?.push(row);
  return new Map([...groups].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** By the measure's name. A figure to which no question contributes is left out. */
export function summarise(rows: Row[], { benchmark }: Pick<Method, "benchmark">): Record<string, Figure> {
  const categories = [["overall", rows] as const, ...groupBy(rows, "category")];
  const everyone = [...new Set(["purrsist", ...rows.flatMap((row) => Object.keys(row.scores))])];
  const figures: Record<string, Figure> = {};

  function add<Sample>(
    name: string,
    { title, share = true, systems = ["purrsist"] }: { title: string; share?: boolean; systems?: string[] },
    sample: (row: Row, system: string) => Sample | undefined,
    statistic: (samples: Sample[]) => number,
  ): void {
    for (const [category, members] of categories) {
      const histories = [...groupBy(members, "history").values()];
      for (const system of systems) {
        const samples = histories.map((history) => history.flatMap((row) => sample(row, system) ?? []));
        const found = estimate(samples, statistic);
        if (found) ((figures[name] ??= { title, share, estimates: {} }).estimates[category] ??= {})[system] = found;
      }
    }
  }

  const pair = (row: Row, system: string): Pair | undefined => {
    const { present, removed } = row.confidence[system] ?? {};
    return present === undefined || removed === undefined ? undefined : { present, removed };
  };
  const abstains = (row: Row) => (row.answerable ? undefined : Number(row.confidence.purrsist!.present < 0.5));
  const isRight = ({ answer }: Row) => (answer?.verdict ? Number(answer.verdict === "right") : undefined);

  for (const what of MEASURES[benchmark]) {
    const { name, title } = what;
    add(
      name,
      { title, share: !("isCount" in what), systems: everyone },
      (row, system) => row.scores[system]?.[name],
      mean,
    );
  }
  const against = "Confidence: AUC against the same history without the evidence conversations";
  add("auc", { title: against, share: false, systems: everyone }, pair, auc);
  add("brier", { title: "Confidence: Brier score", share: false }, pair, (pairs) => mean(pairs.map(brier)));
  add("accuracy", { title: "Confidence: on the right side of 0.5" }, pair, (pairs) => mean(pairs.map(accuracy)));
  add("abstains", { title: "Questions with no answer: confidence below 0.5" }, abstains, mean);
  add("answers", { title: "Answers judged right" }, isRight, mean);
  return figures;
}
