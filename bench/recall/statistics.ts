// Estimates with 95% intervals. Questions on one history are not independent, so whole histories are resampled.

export interface Estimate {
  value: number;
  /** Absent when all the samples come from one history. */
  interval?: [low: number, high: number];
  questions: number;
}

/** Confidence in one question, with its evidence and without. */
export interface Pair {
  present: number;
  removed: number;
}

export const RESAMPLES = 1000;

export const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The chance that any `present` is above any `removed`, across questions. A tie counts half. */
export function auc(pairs: Pair[]): number {
  const present = Float64Array.from(pairs, (pair) => pair.present).sort();
  const removed = Float64Array.from(pairs, (pair) => pair.removed).sort();
  let [below, notAbove, wins] = [0, 0, 0];
  for (const value of present) {
    while (below < removed.length && removed[below]! < value) below++;
    while (notAbove < removed.length && removed[notAbove]! <= value) notAbove++;
    wins += (below + notAbove) / 2;
  }
  return wins / pairs.length ** 2;
}

export const brier = ({ present, removed }: Pair): number => ((1 - present) ** 2 + removed ** 2) / 2;

export const accuracy = ({ present, removed }: Pair): number => (Number(present >= 0.5) + Number(removed < 0.5)) / 2;

/** A percentile bootstrap with a fixed seed. `undefined` when there are no samples. */
export function estimate<Sample>(
  histories: Sample[][],
  statistic: (samples: Sample[]) => number,
): Estimate | undefined {
  const groups = histories.filter((samples) => samples.length > 0);
  if (groups.length === 0) return undefined;
  const all = groups.flat();
  const point = { value: statistic(all), questions: all.length };
  if (groups.length === 1) return point;

  let state = 1;
  const draw = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return groups[Math.floor((state / 2 ** 32) * groups.length)]!;
  };
  const resample = () => ([] as Sample[]).concat(...groups.map(draw));
  const values = Float64Array.from({ length: RESAMPLES }, () => statistic(resample())).sort();
  const tail = RESAMPLES * 0.025;
  return { ...point, interval: [values[tail]!, values[RESAMPLES - 1 - tail]!] };
}
