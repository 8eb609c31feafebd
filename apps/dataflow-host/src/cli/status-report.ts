import type { FleetStatus, PipelineDefinition, ReplicaStatus } from '@dataflow-host/dataflow';
import { pipelineKey, type QueueStatistics } from '@dataflow-host/event-hub';
import { noRecords } from '@dataflow-host/pipeline';
import { count, printable } from '../text/wording';
import { formatTable } from './output';
import type { Selected } from './select-pipelines';

export type PipelineLine = ReturnType<typeof pipelineLine>;

export interface StatusReport {
  readonly replicas: readonly ReplicaStatus[];
  readonly pipelines: readonly PipelineLine[];
  readonly problems: FleetStatus['problems'];
}

/** @param idleState The state to show if no replica reports one. */
export function pipelineLine(
  { dataflow, pipeline }: Selected,
  fleet: FleetStatus,
  queues: QueueStatistics | undefined,
  idleState: PipelineDefinition['placement'] | 'paused' | 'stopped' | 'unknown',
) {
  const id = pipelineKey(pipeline.address);
  const { total, shares = [] } = fleet.pipelines.get(id) ?? {};
  return {
    name: pipeline.name,
    id,
    rtId: pipeline.address.pipelineRtId,
    dataflow: dataflow.name,
    state: total?.state ?? idleState,
    reason: total?.reason,
    ...(total?.records ?? noRecords()),
    runs: total?.runs,
    inHand: total?.runs.unfinished ?? 0,
    heldRecords: total?.heldRecords ?? 0,
    oldestRunSeconds: total?.oldestRunSeconds,
    lastRunAt: total?.lastRunAt,
    queued: queues && queues.backlog + (total?.waiting ?? queues).heldBack,
    redelivery: (total?.waiting ?? queues)?.redelivering,
    setAside: queues?.setAside,
    shares,
  };
}

export function statusText({ replicas, pipelines, problems }: StatusReport): string {
  const nameOf = (id: string): string => replicas.find((replica) => replica.id === id)!.name;
  const notes = [
    ...replicas.flatMap(({ name, reason, outbox }) =>
      [reason, outbox?.problem].map((text) => text && `${name}: ${text}`),
    ),
    ...pipelines.map(({ name, reason, state }) => state !== 'standing-by' && reason && `${name}: ${reason}`),
    ...problems.map(({ replica, message }) => `${nameOf(replica)}: ${message}`),
  ].flatMap((note) => (note ? printable(note) : []));
  return [
    replicas.length > 0 && replicaTable(replicas, pipelines),
    pipelineTable(pipelines),
    notes.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function replicaTable(replicas: readonly ReplicaStatus[], pipelines: readonly PipelineLine[]): string {
  const rows = replicas.map(({ id, name, version, state, startedAt, outbox }) => {
    const own = pipelines.flatMap(({ shares }) => shares.filter(({ replica }) => replica === id));
    const sum = (read: (share: (typeof own)[number]) => number) =>
      own.reduce((total, share) => total + read(share), 0);
    return [
      printable(name),
      printable(version),
      state,
      startedAt.replace(/\.\d+/, ''),
      sum(({ records }) => records.input),
      sum(({ runs }) => runs.unfinished),
      outbox ? count(outbox.messages, 'message') : '-',
    ];
  });
  return formatTable(['Replica', 'Version', 'State', 'Started', 'Input', 'In hand', 'Outbox'], rows);
}

function pipelineTable(pipelines: readonly PipelineLine[]): string {
  const counts = ['Input', 'Output', 'Error', 'Discarded', 'In hand', 'Queued', 'Redelivery', 'Set aside'];
  const rows = pipelines.map((line) => [
    printable(line.name),
    line.state,
    ...[line.input, line.output, line.error, line.discarded, line.inHand],
    ...[line.queued, line.redelivery, line.setAside].map((amount) => amount ?? '?'),
    line.oldestRunSeconds === undefined ? '-' : `${line.oldestRunSeconds.toFixed(1)} s`,
  ]);
  return formatTable(['Pipeline', 'State', ...counts, 'Oldest run'], rows);
}
