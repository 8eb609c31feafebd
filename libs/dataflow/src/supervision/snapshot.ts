import { pipelineKey, type WaitingCounts } from '@dataflow-host/event-hub';
import { addCounts, type RecordCounts } from '@dataflow-host/pipeline';
import type { Latency } from '../monitoring/latency-histogram';
import { describeFailure } from '../monitoring/run-history';
import type { DataflowSupervisor } from './dataflow-supervisor';
import type { PipelineStatus, PipelineSupervisor } from './pipeline-supervisor';

const MOST_PROBLEMS = 10;

/** How a DataFlow fares in this process, as plain data without secrets. */
export interface DataflowSnapshot {
  readonly tenantId: string;
  readonly rtId: string;
  readonly name: string;
  /** Those that run here, and those that were removed and are still stopping. */
  readonly pipelines: readonly PipelineSnapshot[];
}

export interface PipelineSnapshot extends Activity {
  /** See `pipelineKey`. */
  readonly key: string;
  readonly rtId: string;
  readonly name: string;
  /** What needs a person although the pipeline goes on, such as a file that cannot be read. */
  readonly problems?: readonly string[];
}

export interface Activity extends PipelineStatus {
  /** Of the runs that have been through their nodes, even if they still wait for confirms. */
  readonly records: RecordCounts;
  readonly runs: { readonly succeeded: number; readonly failed: number; readonly unfinished: number };
  /** The records of the unfinished runs. A run that has not begun counts as one. */
  readonly heldRecords: number;
  /** With `orderBy` on a broker: the events that wait in the partitions. */
  readonly waiting?: WaitingCounts;
  readonly oldestRunSeconds?: number;
  /** When a run last began. */
  readonly lastRunAt?: string;
  readonly latency?: Latency;
}

export function dataflowSnapshot({ definition, pipelines, leaving }: DataflowSupervisor): DataflowSnapshot {
  const { tenantId, rtId, name } = definition;
  return {
    tenantId,
    rtId,
    name,
    pipelines: [...pipelines.values(), ...leaving.keys()].map(pipelineSnapshot),
  };
}

export function activityOf({
  status,
  counters,
  unfinishedRuns,
  activeRuns,
  runners,
}: PipelineSupervisor): Activity {
  const records = { ...counters.records };
  let heldRecords = unfinishedRuns - activeRuns.length;
  let [oldest, latest] = [Infinity, counters.history.runs.newest?.startedAt ?? 0];
  for (const { run, isThrough } of activeRuns) {
    const counts = run.records.counts('succeeded');
    heldRecords += counts.input;
    if (isThrough && !run.isDryRun) addCounts(records, counts);
    oldest = Math.min(oldest, run.startedAt);
    latest = Math.max(latest, run.startedAt);
  }
  return {
    state: status.state,
    reason: status.reason && describeFailure(status.reason),
    records,
    runs: { ...counters.runs, unfinished: unfinishedRuns },
    heldRecords,
    waiting: [...runners][0]?.waitingEvents,
    oldestRunSeconds: oldest < Infinity ? Math.round(performance.now() - oldest) / 1000 : undefined,
    lastRunAt: latest > 0 ? new Date(performance.timeOrigin + latest).toISOString() : undefined,
    latency: counters.latency.summary(),
  };
}

function pipelineSnapshot(pipeline: PipelineSupervisor): PipelineSnapshot {
  const { address, name } = pipeline.definition;
  const problems = pipeline.compiled.triggers.flatMap(({ node }) => [...node.problems.values()]);
  const omitted = problems.splice(MOST_PROBLEMS).length;
  if (omitted > 0) problems.push(`${name} has ${omitted} more problems`);
  return {
    key: pipelineKey(address),
    rtId: address.pipelineRtId,
    name,
    ...activityOf(pipeline),
    problems: problems.length > 0 ? problems.map(describeFailure) : undefined,
  };
}
