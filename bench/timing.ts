// Times contenders in turns, so that a busy machine slows them all alike.

export interface Spread {
  low: number;
  median: number;
  high: number;
}

/** The median and the quartiles. */
export function spread(values: number[]): Spread {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.round(share * (sorted.length - 1))] ?? NaN;
  return { low: at(0.25), median: at(0.5), high: at(0.75) };
}

/** Processor time of the whole process, which leaves out the time that other programs had the core. */
async function seconds(work: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

/** The seconds that each contender took in each round. Every other round runs in reverse order. */
export async function race<Name extends string>(contenders: Record<Name, () => unknown>, rounds: number) {
  const names = Object.keys(contenders) as Name[];
  const results: Record<Name, number>[] = [];
  for (let round = 0; round < rounds; round++) {
    const times = {} as Record<Name, number>;
    for (const name of round % 2 === 0 ? names : names.toReversed()) times[name] = await seconds(contenders[name]);
    results.push(times);
  }
  return results;
}
