// Times two contenders in alternating turns, so that a busy machine slows both alike.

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

/** The seconds that each took in each round. Who goes first alternates. */
export async function race(ours: () => unknown, peer: () => unknown, rounds: number) {
  const results: { ours: number; peer: number }[] = [];
  for (let round = 0; round < rounds; round++) {
    results.push(
      round % 2 === 0
        ? { ours: await seconds(ours), peer: await seconds(peer) }
        : { peer: await seconds(peer), ours: await seconds(ours) },
    );
  }
  return results;
}
