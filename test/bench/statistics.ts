/** The nearest-rank percentile, with `fraction` from 0 to 1. */
export function percentile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(fraction * values.length) - 1)]!;
}

export const median = (values: number[]) => percentile(values, 0.5);

/**
 * Measures each contender in turn, round after round, so that a change in the machine's speed hits all alike.
 * Gives each contender's median of each figure.
 */
export async function interleave<Figures extends Record<string, number>>(
  rounds: number,
  contenders: (() => Promise<Figures>)[],
): Promise<Figures[]> {
  const samples = contenders.map((): Figures[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const offset of contenders.keys()) {
      const index = (round + offset) % contenders.length;
      samples[index]!.push(await contenders[index]!());
    }
  }
  return samples.map((all) => {
    const medians = Object.keys(all[0]!).map((key) => [key, median(all.map((figures) => figures[key]!))]);
    return Object.fromEntries(medians);
  });
}
