import {
  activityOf,
  type DataflowHost,
  type PipelineSupervisor,
  LATENCY_BOUNDS_MS,
  type LatencyHistogram,
} from '@dataflow-host/dataflow';
import type { EventHub, OutboxStatistics, QueueStatistics } from '@dataflow-host/event-hub';
import type { NodeInfo, RecordCounts } from '@dataflow-host/pipeline';
import { version } from '../../../../../package.json';
import type { AdapterStatus } from '../../adapter/adapter-status';
import type { ListedPipeline } from '../pipeline-directory';

const STATES = ['starting', 'running', 'standing-by', 'outage', 'paused', 'stopping', 'failed'];
const BROKER_STATES = ['connected', 'connecting', 'blocked', 'closed'];

type Labels = Readonly<Record<string, string>>;

interface Sample {
  readonly value: number;
  readonly labels?: Labels;
  readonly suffix?: string;
}

export interface MetricFamily {
  readonly name: string;
  readonly type: 'counter' | 'gauge' | 'histogram';
  readonly help: string;
  readonly values: readonly (Sample & { readonly metricName: string })[];
}

/** Every label comes from the DataFlow files and none from data, which bounds the number of series. */
export function metricFamilies(
  host: DataflowHost,
  hub: EventHub,
  pipelines: readonly ListedPipeline[],
  adapter?: AdapterStatus,
): MetricFamily[] {
  const perPipeline = (read: (pipeline: PipelineSupervisor) => Sample[]): Sample[] =>
    pipelines.flatMap((pipeline) =>
      labelled(labelsOf(pipeline), pipeline.hosted ? read(pipeline.hosted) : []),
    );
  const perNode = (read: (node: NodeInfo, pipeline: PipelineSupervisor) => Sample[]): Sample[] =>
    perPipeline((pipeline) =>
      pipeline.compiled.allNodes.flatMap((node) =>
        labelled({ node: node.id, node_type: node.type }, read(node, pipeline)),
      ),
    );
  const perQueue = (figure: keyof QueueStatistics): Sample[] =>
    pipelines.flatMap((pipeline) =>
      pipeline.queues ? [{ labels: labelsOf(pipeline), value: pipeline.queues[figure] }] : [],
    );
  const outbox = hub.outbox?.statistics;
  const ofOutbox = (figure: Exclude<keyof OutboxStatistics, 'problem'>): Sample[] =>
    outbox ? [{ value: outbox[figure] }] : [];

  return [
    family('build_info', 'gauge', 'The version of the host.', [{ labels: { version }, value: 1 }]),
    family('ready', 'gauge', '1 if the readiness probe passes.', [{ value: +!host.whyNotReady }]),
    family(
      'broker_state',
      'gauge',
      '1 for the state that the broker connection is in.',
      stateSamples(BROKER_STATES, hub.transport.status.state),
    ),
    family('outbox_messages', 'gauge', 'Messages that wait in the outbox.', ofOutbox('messages')),
    family('outbox_bytes', 'gauge', 'Their size.', ofOutbox('bytes')),
    family('outbox_limit_bytes', 'gauge', 'The size at which sources are held back.', ofOutbox('maxBytes')),
    family('outbox_oldest_seconds', 'gauge', 'The age of the oldest of them.', ofOutbox('oldestSeconds')),
    family(
      'adapter_registered',
      'gauge',
      "With --controller, 1 while the adapter is registered with OctoMesh's controller.",
      adapter ? [{ value: +adapter.status.isRegistered }] : [],
    ),
    family(
      'adapter_runs_unreported_total',
      'counter',
      "With --controller, the runs that were left out of Studio's history.",
      perPipeline(({ definition }) =>
        adapter ? [{ value: adapter.runsLeftOut.get(definition.address.pipelineRtId) ?? 0 }] : [],
      ),
    ),
    family(
      'pipeline_state',
      'gauge',
      '1 for the state that the pipeline is in.',
      perPipeline(({ status }) => stateSamples(STATES, status.state)),
    ),
    family(
      'runs_total',
      'counter',
      'Runs that have ended.',
      perPipeline(({ counters }) =>
        Object.entries(counters.runs).map(([outcome, value]) => ({ labels: { outcome }, value })),
      ),
    ),
    family(
      'runs_in_flight',
      'gauge',
      'Runs that are under way or wait for their turn.',
      perPipeline(({ unfinishedRuns }) => [{ value: unfinishedRuns }]),
    ),
    family(
      'oldest_run_seconds',
      'gauge',
      'The age of the oldest unfinished run, or 0.',
      perPipeline((pipeline) => [{ value: activityOf(pipeline).oldestRunSeconds ?? 0 }]),
    ),
    family(
      'run_duration_seconds',
      'histogram',
      'How long runs take, the wait for confirms included.',
      perPipeline(({ counters }) => histogramSamples(counters.latency)),
    ),
    family(
      'records_total',
      'counter',
      'Records by what became of them. Their sum is the input.',
      perPipeline(({ counters }) => recordSamples(counters.records)),
    ),
    family(
      'node_records_total',
      'counter',
      'Records by what became of them in one node.',
      perNode(({ counts }) => recordSamples(counts)),
    ),
    family(
      'node_duration_seconds',
      'histogram',
      'How long one node takes, in a sample of the runs.',
      perNode((node, { counters }) => histogramSamples(counters.sampler.latencyOf(node))),
    ),
    family(
      'backlog_messages',
      'gauge',
      'Events that wait for the pipeline, across all replicas.',
      perQueue('backlog'),
    ),
    family(
      'consumers',
      'gauge',
      "Consumers of the pipeline's events, across all replicas.",
      perQueue('consumers'),
    ),
    family(
      'set_aside_messages',
      'gauge',
      'Messages that wait for a replay or a purge.',
      perQueue('setAside'),
    ),
    family(
      'redelivering_messages',
      'gauge',
      "Failed events that wait for their next attempt. With orderBy, those of this replica's partitions.",
      perQueue('redelivering'),
    ),
    family(
      'held_back_messages',
      'gauge',
      'Events that wait in this replica behind a failed event of their key.',
      perQueue('heldBack'),
    ),
    family(
      'redeliveries_total',
      'counter',
      'Failed runs whose event comes back later.',
      perPipeline(({ counters }) => [{ value: counters.redeliveries }]),
    ),
  ];
}

function family(ownName: string, type: MetricFamily['type'], help: string, samples: Sample[]): MetricFamily {
  const name = `dataflow_${ownName}`;
  return {
    name,
    type,
    help,
    values: samples.map((sample) => ({ ...sample, metricName: name + (sample.suffix ?? '') })),
  };
}

function labelsOf({ dataflow, definition }: ListedPipeline): Labels {
  return {
    tenant: dataflow.tenantId,
    dataflow: dataflow.name,
    pipeline: definition.name,
    pipeline_id: definition.address.pipelineRtId,
  };
}

function labelled(labels: Labels, samples: Sample[]): Sample[] {
  return samples.map((sample) => ({ ...sample, labels: { ...labels, ...sample.labels } }));
}

function stateSamples(states: readonly string[], current: string): Sample[] {
  return states.map((state) => ({ labels: { state }, value: +(state === current) }));
}

function recordSamples(counts: RecordCounts): Sample[] {
  return (['output', 'error', 'discarded'] as const).map((outcome) => ({
    labels: { outcome },
    value: counts[outcome],
  }));
}

function histogramSamples(histogram: LatencyHistogram | undefined): Sample[] {
  if (!histogram) return [];
  let below = 0;
  const buckets = [...histogram.buckets].map((count, bucket) => {
    const bound = LATENCY_BOUNDS_MS[bucket];
    const le = bound === undefined ? '+Inf' : `${Number(`${bound}e-3`)}`;
    return { suffix: '_bucket', labels: { le }, value: (below += count) };
  });
  return [
    ...buckets,
    { suffix: '_sum', value: histogram.sumMs / 1000 },
    { suffix: '_count', value: histogram.count },
  ];
}
