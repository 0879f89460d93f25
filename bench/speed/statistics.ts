// Quantiles, ratios with their spread, and recall.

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

export interface Sample {
  values: number[];
  /** The quantile that stands for the values. */
  share: number;
}

export interface Ratio {
  value: number;
  /** The middle 90% of the ratios that resampling both sides gives. */
  low: number;
  high: number;
}

export function ratio(above: Sample, below: Sample): Ratio {
  const random = seeded(0);
  const resampled = ({ values, share }: Sample) =>
    quantile(
      values.map(() => values[Math.floor(random() * values.length)]!),
      share,
    );
  const ratios = Array.from({ length: RESAMPLES }, () => resampled(above) / resampled(below));
  const value = quantile(above.values, above.share) / quantile(below.values, below.share);
  return { value, low: quantile(ratios, 0.05), high: quantile(ratios, 0.95) };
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
