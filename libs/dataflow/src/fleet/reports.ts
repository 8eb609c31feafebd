import type { OutboxStatistics, PipelineAddress, Replica } from '@dataflow-host/event-hub';
import type { RecordCounts } from '@dataflow-host/pipeline';
import type { Latency } from '../monitoring/latency-histogram';
import type { NodeName, PastError } from '../monitoring/run-history';
import type { PipelineSnapshot } from '../supervision/snapshot';

/**
 * What replicas ask each other. During an upgrade the other side may be another release, so members are only
 * ever added. DataFlows and pipelines go by their keys. A replica that does not run them answers null.
 */
export interface FleetTopics {
  /** A roll call. Both sides say who they are. */
  hello(member: Member): Member;
  status(dataflows: readonly string[]): ReplicaReport | null;
  nodes(pipeline: string): NodeTreeReport | null;
  runs(pipeline: string): RunReport[] | null;
  errors(pipeline: string): PastError[] | null;
  search(question: { dataflows: readonly string[]; query: string }): SearchReport | null;
  /** Tells that a pause has been stored or lifted, and gives the pipeline's state after that. */
  paused(change: { address: PipelineAddress; isPaused: boolean }): Promise<PipelineSnapshot['state'] | null>;
}

export interface Member extends Replica {
  readonly version: string;
  /** Empty when it stops. */
  readonly dataflows: readonly string[];
}

export interface ReplicaReport {
  readonly version: string;
  readonly time: string;
  readonly whyNotReady?: string;
  readonly outbox?: OutboxStatistics;
  readonly problems: readonly string[];
  readonly pipelines: readonly PipelineSnapshot[];
  /** The other replicas that it has heard lately, so that one which does not answer is missed. */
  readonly knows: readonly (Member & { readonly heardAt: string })[];
}

export interface NodeReport extends NodeName {
  readonly counts: RecordCounts;
  readonly latency?: Latency;
  readonly outage?: string;
  readonly children: NodeReport[];
}

export interface NodeTreeReport {
  readonly triggers: NodeReport[];
  readonly nodes: NodeReport[];
}

export interface RunReport {
  readonly id: string;
  readonly startedAt: string;
  readonly durationMs: number;
  readonly outcome: 'succeeded' | 'failed' | 'unfinished';
  readonly records: RecordCounts;
  readonly businessKey?: string;
  readonly traceId?: string;
  readonly error?: string;
}

export interface SearchReport {
  /** The latest, if there are too many. */
  readonly runs: (RunReport & { readonly pipeline: string })[];
  readonly omitted: number;
  /** How far back the replica's history is complete. */
  readonly since: string;
}
