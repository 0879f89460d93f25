// Quantiles, paired ratios with their spread, and recall.

export const [MEDIAN, P95] = [0.5, 0.95];
const RESAMPLES = 1000;

/** The smallest value that this share of the values does not exceed. */
export function quantile(values: number[], share: number): number {
  return Float64Array.from(values).toSorted()[Math.max(0, Math.ceil(share * values.length) - 1)] ?? NaN;
}

/** Numbers from 0 up to 1, the same for the same seed. */
export function seeded(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/** Two measurements of the same question or round. */
export type Pair = [number, number];

interface Sample {
  values: number[];
  /** The values are of the questions 0, `every`, 2 × `every` and so on. */
  every?: number;
}

/** A pair for each question or round that both have. */
export function paired({ values, every = 1 }: Sample, other: Sample): Pair[] {
  return values.flatMap((value, i): Pair[] => {
    const partner = other.values[(i * every) / (other.every ?? 1)];
    return partner === undefined ? [] : [[value, partner]];
  });
}

export interface Ratio {
  value: number;
  /** The middle 90% of the ratios that resampling the pairs gives. */
  low: number;
  high: number;
}

/**
 * The first side over the second, at a quantile. At the median, that is the median of each pair's own ratio, in which
 * a hard question or a slow moment cancels. A tail has no such form, because each side is slowest on questions of its
 * own. There it is one side's quantile over the other's, and only the resampling keeps pairs together.
 */
export function ratio(pairs: Pair[], share: number): Ratio {
  const of = (some: Pair[]) => {
    const at = (pick: (pair: Pair) => number) => quantile(some.map(pick), share);
    return share === MEDIAN ? at(([above, below]) => above / below) : at(([above]) => above) / at(([, below]) => below);
  };
  const random = seeded(0);
  const ratios = Array.from({ length: RESAMPLES }, () =>
    of(pairs.map(() => pairs[Math.floor(random() * pairs.length)]!)),
  );
  return { value: of(pairs), low: quantile(ratios, 0.05), high: quantile(ratios, 0.95) };
}

/** The share of the exact neighbours that were found. */
export function recall(found: number[][], exact: number[][]): number {
  return exact.flatMap((ids, i) => ids.filter((id) => found[i]?.includes(id))).length / exact.flat().length;
}

/** The lowest whole number from `least` that is `enough`, or `most` if none is. More must never be worse. */
export async function lowest(least: number, most: number, enough: (value: number) => Promise<boolean>) {
  let [tooLow, high] = [least - 1, least];
  while (high < most && !(await enough(high))) [tooLow, high] = [high, Math.min(high * 2, most)];
  while (high - tooLow > 1) {
    const middle = (tooLow + high) >> 1;
    if (await enough(middle)) high = middle;
    else tooLow = middle;
  }
  return high;
}
