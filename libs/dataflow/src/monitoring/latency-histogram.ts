/** Upper bounds in milliseconds, from a node that sets one value to a run that waits for a slow peer. */
export const LATENCY_BOUNDS_MS: readonly number[] = [
  0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10_000, 30_000, 120_000,
];

export interface Latency {
  readonly samples: number;
  readonly meanMs: number;
  readonly p50Ms: number;
  readonly p99Ms: number;
}

export class LatencyHistogram {
  /** One count per bound, and a last one for all that took longer. */
  readonly buckets = new Float64Array(LATENCY_BOUNDS_MS.length + 1);
  count = 0;
  sumMs = 0;
  private leastMs = Infinity;
  private mostMs = 0;

  add(milliseconds: number): void {
    let bucket = 0;
    while (bucket < LATENCY_BOUNDS_MS.length && milliseconds > LATENCY_BOUNDS_MS[bucket]!) bucket++;
    this.buckets[bucket]!++;
    this.count++;
    this.sumMs += milliseconds;
    if (milliseconds < this.leastMs) this.leastMs = milliseconds;
    if (milliseconds > this.mostMs) this.mostMs = milliseconds;
  }

  summary(): Latency | undefined {
    const { count: samples, sumMs } = this;
    if (samples === 0) return undefined;
    return { samples, meanMs: sumMs / samples, p50Ms: this.percentile(0.5), p99Ms: this.percentile(0.99) };
  }

  /** An estimate that takes the values of a bucket as evenly spread. Needs at least one value. */
  percentile(fraction: number): number {
    let rank = fraction * this.count;
    let bucket = 0;
    while (rank > this.buckets[bucket]!) rank -= this.buckets[bucket++]!;
    const lower = Math.max(LATENCY_BOUNDS_MS[bucket - 1] ?? 0, this.leastMs);
    const upper = Math.min(LATENCY_BOUNDS_MS[bucket] ?? Infinity, this.mostMs);
    return lower + ((upper - lower) * rank) / this.buckets[bucket]!;
  }
}
