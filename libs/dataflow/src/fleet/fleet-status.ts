import type { OutboxStatistics, Replica } from '@dataflow-host/event-hub';
import type { Activity } from '../supervision/snapshot';
import type { ReplicaReport } from './reports';
import { totalOf } from './totals';

export interface ReplicaStatus extends Replica {
  readonly version: string;
  /** When it last reported. */
  readonly time: string;
  readonly state: 'ready' | 'not-ready' | 'silent';
  readonly reason?: string;
  readonly outbox?: OutboxStatistics;
}

export interface PipelineShares {
  /** Absent if only silent replicas run the pipeline. */
  readonly total?: Activity;
  readonly shares: (Activity & { readonly replica: string })[];
}

/** All replicas that run some DataFlows, as one. */
export interface FleetStatus {
  readonly replicas: ReplicaStatus[];
  /** By pipeline key. */
  readonly pipelines: ReadonlyMap<string, PipelineShares>;
  /** `replica` is an id, and `pipeline` a key. */
  readonly problems: { readonly replica: string; readonly pipeline?: string; readonly message: string }[];
}

export interface Reported {
  readonly replica: Replica;
  readonly answer: ReplicaReport;
}

/** @param earlier By replica id: the last report of each, which stands in for one that is silent now. */
export function fleetStatusOf(
  reported: readonly Reported[],
  earlier: ReadonlyMap<string, Reported>,
): FleetStatus {
  const answered = new Set(reported.map(({ replica }) => replica.id));
  const missed = reported.flatMap(({ answer }) => answer.knows).filter(({ id }) => !answered.has(id));
  const silent = [...new Map(missed.map((member) => [member.id, member])).values()];
  const replicas = [
    ...reported.map(({ replica, answer: { version, time, whyNotReady: reason, outbox } }): ReplicaStatus => {
      return { ...replica, version, time, state: reason ? 'not-ready' : 'ready', reason, outbox };
    }),
    ...silent.map(({ id, name, startedAt, version, heardAt }): ReplicaStatus => {
      const time = earlier.get(id)?.answer.time ?? heardAt;
      const reason = 'It does not answer, and has not said that it stops';
      return { id, name, startedAt, version, time, state: 'silent', reason };
    }),
  ].sort((a, b) => a.startedAt.localeCompare(b.startedAt) || a.id.localeCompare(b.id));

  const reports = new Map([...earlier, ...reported.map((entry) => [entry.replica.id, entry] as const)]);
  const shares = new Map<string, PipelineShares['shares']>();
  const problems: FleetStatus['problems'] = [];
  for (const { id: replica } of replicas) {
    const report = reports.get(replica)?.answer;
    const note = (messages: readonly string[] = [], pipeline?: string) =>
      answered.has(replica) && problems.push(...messages.map((message) => ({ replica, pipeline, message })));
    note(report?.problems);
    for (const { key, rtId: _, name: __, problems: own, ...activity } of report?.pipelines ?? []) {
      shares.set(key, [...(shares.get(key) ?? []), { replica, ...activity }]);
      note(own, key);
    }
  }

  const withTotal = (all: PipelineShares['shares']): PipelineShares => {
    const live = all.filter(({ replica }) => answered.has(replica));
    return {
      total: totalOf(
        live,
        all.filter((share) => !live.includes(share)),
      ),
      shares: all,
    };
  };
  return { replicas, pipelines: new Map([...shares].map(([key, all]) => [key, withTotal(all)])), problems };
}
