import type { Overview } from '@host-api';

export const HISTORY_SECONDS = 300;
const RECENT_SECONDS = 10;

type Measure = 'input' | 'output' | 'error';

/** Records per second, in the `seconds` before `time` (Unix seconds). */
export type Sample = Readonly<Record<Measure | 'time' | 'seconds', number>>;

/** By pipeline id, oldest first. */
export type History = ReadonlyMap<string, readonly Sample[]>;

const timeOf = ({ host }: Overview) => Date.parse(host.time) / 1000;
const pipelinesOf = ({ dataflows }: Overview) => dataflows.flatMap(({ pipelines }) => pipelines);

export function extendHistory(history: History, before: Overview | undefined, now: Overview): History {
  // Counters of another process, after a restart or behind a load balancer, cannot be subtracted.
  if (before?.host.startedAt !== now.host.startedAt || before.host.replica !== now.host.replica)
    return new Map();
  const time = timeOf(now);
  const seconds = time - timeOf(before);
  if (seconds <= 0) return history;

  const earlier = new Map(pipelinesOf(before).map(({ id, replica }) => [id, replica?.records]));
  const extended = new Map<string, Sample[]>();
  for (const { id, replica } of pipelinesOf(now)) {
    const last = earlier.get(id);
    if (!replica || !last) continue;
    // A reloaded pipeline counts from zero again.
    const rate = (measure: Measure) => Math.max(0, replica.records[measure] - last[measure]) / seconds;
    extended.set(id, [
      ...(history.get(id) ?? []).filter((sample) => sample.time > time - HISTORY_SECONDS),
      { time, seconds, input: rate('input'), output: rate('output'), error: rate('error') },
    ]);
  }
  return extended;
}

/** The mean of the last few seconds, which is steadier than the last sample. */
export function recentRate(samples: readonly Sample[] = [], measure: Measure = 'input'): number {
  const recent = samples.filter(({ time }) => time > samples.at(-1)!.time - RECENT_SECONDS);
  const total = (weigh: (sample: Sample) => number) => recent.reduce((sum, sample) => sum + weigh(sample), 0);
  return total((sample) => sample[measure] * sample.seconds) / (total(({ seconds }) => seconds) || 1);
}
