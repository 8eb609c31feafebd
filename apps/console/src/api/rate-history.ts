import type { Overview, Share } from '@host-api';

export const HISTORY_SECONDS = 300;
const RECENT_SECONDS = 10;
/** Of readings that lie further apart, nobody can say when between them the records came. */
const LONGEST_GAP_SECONDS = 15;

/** `arrivals` counts runs as they begin, while records count only when their run ends. */
const MEASURES = ['input', 'output', 'error', 'arrivals'] as const;
type Measure = (typeof MEASURES)[number];
type Amounts = Readonly<Record<Measure, number>>;

/** Amounts per second on all replicas, in the `seconds` before `time` (Unix seconds, by the browser's clock). */
export type Sample = Amounts & { readonly time: number; readonly seconds: number };

/** A replica's latest report. Its counts and rates are by pipeline id. */
interface Reading {
  readonly time: number;
  readonly seenAt: number;
  readonly counts: ReadonlyMap<string, Amounts>;
  readonly rates: ReadonlyMap<string, Amounts>;
}

export interface History {
  readonly time: number;
  /** By replica id. Only one process's counters can be subtracted, and only by its own clock. */
  readonly readings: ReadonlyMap<string, Reading>;
  /** By pipeline id, oldest first. */
  readonly samples: ReadonlyMap<string, readonly Sample[]>;
}

export const NO_HISTORY: History = { time: 0, readings: new Map(), samples: new Map() };

const amounts = (of: (measure: Measure) => number) =>
  Object.fromEntries(MEASURES.map((measure) => [measure, of(measure)])) as Amounts;

const countsOf = ({ records, runs }: Share): Amounts => ({
  ...records,
  arrivals: runs.succeeded + runs.failed + runs.unfinished,
});

export function extendHistory(history: History, overview: Overview, time: number): History {
  const seconds = time - history.time;
  const earlier = seconds > 0 && seconds <= LONGEST_GAP_SECONDS ? history : NO_HISTORY;
  const pipelines = overview.dataflows.flatMap(({ pipelines }) => pipelines);

  const readings = new Map<string, Reading>();
  for (const replica of overview.replicas.filter(({ state }) => state !== 'silent')) {
    const counts = pipelines.flatMap(({ id, shares }) =>
      shares.filter((share) => share.replica === replica.id).map((share) => [id, countsOf(share)] as const),
    );
    const report = { time: Date.parse(replica.time) / 1000, seenAt: time, counts: new Map(counts) };
    readings.set(replica.id, nextReading(earlier.readings.get(replica.id), report));
  }

  const current = [...readings.values()].filter(({ seenAt }) => time - seenAt <= LONGEST_GAP_SECONDS);
  const samples = new Map<string, Sample[]>();
  for (const { id } of pipelines) {
    const rates = current.flatMap(({ rates }) => rates.get(id) ?? []);
    if (rates.length === 0) continue;
    samples.set(id, [
      ...(earlier.samples.get(id) ?? []).filter((sample) => sample.time > time - HISTORY_SECONDS),
      { time, seconds, ...amounts((measure) => rates.reduce((sum, rate) => sum + rate[measure], 0)) },
    ]);
  }
  return { time, readings, samples };
}

function nextReading(last: Reading | undefined, report: Omit<Reading, 'rates'>): Reading {
  // Behind a load balancer, the replica that answers may have an older report than the one before it had.
  if (last && report.time <= last.time) return last;
  const rates = new Map<string, Amounts>();
  if (!last || report.time - last.time > LONGEST_GAP_SECONDS) return { ...report, rates };
  for (const [id, now] of report.counts) {
    const before = last.counts.get(id);
    // A pipeline that was removed and came back counts from zero again.
    if (before)
      rates.set(
        id,
        amounts((measure) => Math.max(0, now[measure] - before[measure]) / (report.time - last.time)),
      );
  }
  return { ...report, rates };
}

/** The mean of the last few seconds, which is steadier than the last sample. */
export function recentRate(samples: readonly Sample[] = [], measure: Measure = 'input'): number {
  const start = samples.findLastIndex(({ time }) => time <= samples.at(-1)!.time - RECENT_SECONDS) + 1;
  const total = (weigh: (sample: Sample) => number) =>
    samples.slice(start).reduce((sum, sample) => sum + weigh(sample), 0);
  return total((sample) => sample[measure] * sample.seconds) / (total(({ seconds }) => seconds) || 1);
}
