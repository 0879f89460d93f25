// Two convex fits: one that ranks, and logistic regression.

export type Weights = Record<string, number>;

/** One question's candidates. Each row has a value for every name that is fitted. */
export interface Ranking {
  wanted: Row[];
  others: Row[];
  /** How far each condition holds. Each has a set of weights of its own, which is added to the common set. */
  conditions: number[];
  /** How many of the others a wanted record may rank below at little cost. */
  room: number;
  weight: number;
}

export interface Row {
  values: Float64Array;
  /** The share of the signals whose weights are not fitted. */
  offset: number;
}

export interface Case extends Row {
  isTrue: boolean;
  weight: number;
}

const MOST_STEPS = 200;
/** A fit ends when a step lowers the loss by less than this share of it. */
const TOLERANCE = 1e-5;
/** How many of the last steps L-BFGS remembers. */
const MEMORY = 30;
const RIDGE = 1;
const CONDITIONAL_RIDGE = 3;

const logistic = (x: number) => 1 / (1 + Math.exp(-x));

const softplus = (x: number) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let n = 0; n < a.length; n++) sum += a[n]! * b[n]!;
  return sum;
}

function add(to: Float64Array, values: Float64Array, times: number): Float64Array {
  for (let n = 0; n < values.length; n++) to[n]! += values[n]! * times;
  return to;
}

export const score = ({ values, offset }: Row, weights: Float64Array): number => offset + dot(values, weights);

/** L-BFGS from zero. `loss` also adds its slope to `gradient`. It uses no randomness, so a fit can be repeated. */
function minimise(ridges: Float64Array, loss: (at: Float64Array, gradient: Float64Array) => number) {
  const evaluate = (at: Float64Array) => {
    const gradient = at.map((weight, n) => ridges[n]! * weight);
    return { at, gradient, value: dot(at, gradient) / 2 + loss(at, gradient) };
  };
  let [here, past] = [evaluate(new Float64Array(ridges.length)), [] as { step: Float64Array; change: Float64Array }[]];
  for (let n = 0; n < MOST_STEPS; n++) {
    let direction = here.gradient.map((slope) => -slope);
    const shares = past.map(({ step, change }) => {
      const share = dot(step, direction) / dot(step, change);
      add(direction, change, -share);
      return share;
    });
    const [last] = past;
    const scale = last ? dot(last.step, last.change) / dot(last.change, last.change) : 1 / Math.hypot(...direction);
    direction = direction.map((value) => value * scale);
    for (const [position, { step, change }] of [...past.entries()].toReversed()) {
      add(direction, step, shares[position]! - dot(change, direction) / dot(step, change));
    }
    let next = evaluate(add(here.at.slice(), direction, 1));
    for (let length = 0.5; !(next.value < here.value) && length > 1e-6; length /= 2) {
      next = evaluate(add(here.at.slice(), direction, length));
    }
    if (!(here.value - next.value > TOLERANCE * here.value)) break;
    const moved = { step: add(next.at.slice(), here.at, -1), change: add(next.gradient.slice(), here.gradient, -1) };
    [here, past] = [next, [moved, ...past.slice(0, MEMORY - 1)]];
  }
  return here.at;
}

/** The weights for one ranking. `all` is the common set, and then that of each condition. */
export function adapted(all: Float64Array, { conditions }: Ranking): Float64Array {
  const size = all.length / (conditions.length + 1);
  return conditions.reduce<Float64Array>(
    (sum, degree, n) => add(sum, all.subarray((n + 1) * size, (n + 2) * size), degree),
    all.slice(0, size),
  );
}

/** Each wanted record competes in a softmax with the unwanted ones of its question. */
export function fitRanking(rankings: Ranking[], size: number): Float64Array {
  const sets = rankings[0]!.conditions.length + 1;
  const ridges = Float64Array.from({ length: size * sets }, (_, n) => (n < size ? RIDGE : CONDITIONAL_RIDGE));
  return minimise(ridges, (all, gradient) => {
    let loss = 0;
    for (const ranking of rankings) {
      const { wanted, others, room, weight, conditions } = ranking;
      const [weights, slope] = [adapted(all, ranking), new Float64Array(size)];
      const odds = others.map((row) => Math.exp(score(row, weights)));
      const total = odds.reduce((sum, value) => sum + value, Number.MIN_VALUE);
      let pressure = 0;
      for (const row of wanted) {
        const shortfall = Math.log(total / room) - score(row, weights);
        loss += weight * softplus(shortfall);
        pressure += weight * logistic(shortfall);
        add(slope, row.values, -weight * logistic(shortfall));
      }
      others.forEach((row, n) => add(slope, row.values, (pressure * odds[n]!) / total));
      [1, ...conditions].forEach((degree, n) => add(gradient.subarray(n * size), slope, degree));
    }
    return loss;
  });
}

/** Changes the weights of some columns of a fit, to suit these rankings. The others stay. */
export function refitSome(all: Float64Array, rankings: Ranking[], columns: number[]): void {
  const narrowed = rankings.map((ranking) => {
    const weights = adapted(all, ranking);
    const narrow = (row: Row): Row => ({
      values: Float64Array.from(columns, (n) => row.values[n]!),
      offset: score(row, weights),
    });
    return { ...ranking, wanted: ranking.wanted.map(narrow), others: ranking.others.map(narrow) };
  });
  const changes = fitRanking(narrowed, columns.length);
  const size = (all.length * columns.length) / changes.length;
  changes.forEach(
    (change, n) => (all[Math.floor(n / columns.length) * size + columns[n % columns.length]!]! += change),
  );
}

/** The base, and what each condition adds to it, that bring these log-odds nearest to 0. */
export function fitBase(rows: { conditions: number[]; logOdds: number; weight: number }[]): Float64Array {
  const cases = rows.flatMap(({ conditions, logOdds, weight }) =>
    [true, false].map((isTrue) => ({ values: Float64Array.of(1, ...conditions), offset: logOdds, isTrue, weight })),
  );
  return fitLogistic(cases, cases[0]!.values.length);
}

export function fitLogistic(cases: Case[], size: number): Float64Array {
  return minimise(new Float64Array(size).fill(RIDGE / 10), (weights, gradient) => {
    let loss = 0;
    for (const row of cases) {
      const logOdds = score(row, weights);
      loss += row.weight * softplus(row.isTrue ? -logOdds : logOdds);
      add(gradient, row.values, row.weight * (logistic(logOdds) - Number(row.isTrue)));
    }
    return loss;
  });
}
