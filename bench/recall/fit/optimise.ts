// The two convex fits: which records answer a question, and whether any does.

export type Weights = Record<string, number>;

/** One question's candidates. Each row has a value for every name that is fitted. */
export interface Ranking {
  wanted: Row[];
  others: Row[];
  weight: number;
}

export interface Row {
  values: Float64Array;
  /** The share of the signals whose weights are not fitted. */
  offset: number;
}

export interface Case extends Row {
  present: boolean;
  weight: number;
}

const STEPS = 400;
const RIDGE = 1;
/** A wanted record need not beat all the others together, only come among the first few. */
const ROOM = 3;

const logistic = (x: number) => 1 / (1 + Math.exp(-x));

export function score({ values, offset }: Row, weights: Float64Array): number {
  let sum = offset;
  for (let n = 0; n < values.length; n++) sum += values[n]! * weights[n]!;
  return sum;
}

function add(gradient: Float64Array, { values }: Row, times: number): void {
  for (let n = 0; n < values.length; n++) gradient[n]! += values[n]! * times;
}

/** Adam from zero with a falling rate. It uses no randomness, so a fit can be repeated exactly. */
function minimise(size: number, ridge: number, slope: (at: Float64Array, gradient: Float64Array) => void) {
  const [weights, mean, square] = [new Float64Array(size), new Float64Array(size), new Float64Array(size)];
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map((weight) => ridge * weight);
    slope(weights, gradient);
    gradient.forEach((value, n) => {
      mean[n] = 0.9 * mean[n]! + 0.1 * value;
      square[n] = 0.99 * square[n]! + 0.01 * value ** 2;
      const size = Math.sqrt(square[n] / (1 - 0.99 ** step)) + 1e-9;
      weights[n]! -= (0.3 * (1 - step / STEPS) * mean[n]) / (1 - 0.9 ** step) / size;
    });
  }
  return weights;
}

/** Each wanted record competes in a softmax with the unwanted ones of its question. */
export function fitRanking(rankings: Ranking[], size: number): Float64Array {
  return minimise(size, RIDGE, (weights, gradient) => {
    for (const { wanted, others, weight } of rankings) {
      const odds = others.map((row) => Math.exp(score(row, weights)));
      const total = odds.reduce((sum, value) => sum + value, Number.MIN_VALUE);
      let pressure = 0;
      for (const row of wanted) {
        const loss = weight * logistic(Math.log(total / ROOM) - score(row, weights));
        add(gradient, row, -loss);
        pressure += loss;
      }
      others.forEach((row, n) => add(gradient, row, (pressure * odds[n]!) / total));
    }
  });
}

/** Logistic regression. */
export function fitPresence(cases: Case[], size: number): Float64Array {
  return minimise(size, RIDGE / 10, (weights, gradient) => {
    for (const row of cases) add(gradient, row, row.weight * (logistic(score(row, weights)) - Number(row.present)));
  });
}
