import { addCounts, noRecords, type RecordCounts } from '@dataflow-host/pipeline';
import type { Latency } from '../monitoring/latency-histogram';
import type { Activity } from '../supervision/snapshot';
import type { NodeReport } from './reports';

/** One replica's trouble shows in the total, and one that works outweighs those that stand by or come and go. */
const STATES_BY_WEIGHT: readonly Activity['state'][] = [
  'failed',
  'outage',
  'running',
  'paused',
  'starting',
  'standing-by',
  'stopping',
];

/**
 * A pipeline's activity in all replicas together.
 * @param past The last figures of silent replicas. What they have done still counts, but not what they had in hand.
 */
export function totalOf(live: readonly Activity[], past: readonly Activity[]): Activity | undefined {
  const [weightiest] = live.toSorted(
    (a, b) => STATES_BY_WEIGHT.indexOf(a.state) - STATES_BY_WEIGHT.indexOf(b.state),
  );
  if (!weightiest) return undefined;
  const all = [...live, ...past];
  const waiting = live.flatMap(({ waiting }) => waiting ?? []);
  const oldest = live.flatMap(({ oldestRunSeconds }) => oldestRunSeconds ?? []);
  return {
    state: weightiest.state,
    reason: weightiest.reason,
    records: sumOfCounts(all.map(({ records }) => records)),
    runs: {
      succeeded: sum(all, ({ runs }) => runs.succeeded),
      failed: sum(all, ({ runs }) => runs.failed),
      unfinished: sum(live, ({ runs }) => runs.unfinished),
    },
    heldRecords: sum(live, ({ heldRecords }) => heldRecords),
    waiting: waiting[0] && {
      redelivering: sum(waiting, ({ redelivering }) => redelivering),
      heldBack: sum(waiting, ({ heldBack }) => heldBack),
    },
    oldestRunSeconds: oldest.length > 0 ? Math.max(...oldest) : undefined,
    lastRunAt: all
      .flatMap(({ lastRunAt }) => lastRunAt ?? [])
      .sort()
      .at(-1),
    latency: totalLatency(all.flatMap(({ latency }) => latency ?? [])),
  };
}

/** The first replica's nodes, with the counts of the same nodes in the others, which may run another version. */
export function totalOfNodes([nodes = [], ...others]: readonly NodeReport[][]): NodeReport[] {
  return nodes.map((node, position) => {
    const all = [
      node,
      ...others.flatMap((list) => (list[position]?.type === node.type ? list[position] : [])),
    ];
    return {
      ...node,
      counts: sumOfCounts(all.map(({ counts }) => counts)),
      latency: totalLatency(all.flatMap(({ latency }) => latency ?? [])),
      outage: all.find(({ outage }) => outage)?.outage,
      children: totalOfNodes(all.map(({ children }) => children)),
    };
  });
}

/** Percentiles cannot be added, so the median is a weighted mean and the 99th is the worst replica's. */
function totalLatency(latencies: readonly Latency[]): Latency | undefined {
  if (latencies.length < 2) return latencies[0];
  const samples = sum(latencies, (latency) => latency.samples);
  return {
    samples,
    meanMs: sum(latencies, (latency) => latency.meanMs * latency.samples) / samples,
    p50Ms: sum(latencies, (latency) => latency.p50Ms * latency.samples) / samples,
    p99Ms: Math.max(...latencies.map(({ p99Ms }) => p99Ms)),
  };
}

function sumOfCounts(all: readonly RecordCounts[]): RecordCounts {
  const total = noRecords();
  for (const counts of all) addCounts(total, counts);
  return total;
}

function sum<Item>(items: readonly Item[], read: (item: Item) => number): number {
  return items.reduce((total, item) => total + read(item), 0);
}
