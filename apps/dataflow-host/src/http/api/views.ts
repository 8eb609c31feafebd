import { randomUUID } from 'node:crypto';
import {
  type DataflowDefinition,
  describeFailure,
  edgesOf,
  type HostedPipeline,
  type LatencyHistogram,
  nameOf,
  type PastRun,
  secrets,
  traceIdsOf,
} from '@dataflow-host/dataflow';
import type { SetAsideMessage } from '@dataflow-host/event-hub';
import type { NodeInfo } from '@dataflow-host/pipeline';
import { idOf, type ListedPipeline } from '../pipeline-directory';
import type * as Api from './api-types';

const LONGEST_SET_ASIDE_VALUE = 16 * 1024;

export function dataflowView(
  dataflow: DataflowDefinition,
  pipelines: readonly ListedPipeline[],
): Api.DataflowView {
  const edges = edgesOf(dataflow).map(({ kind, from, to }) => ({ kind, from: idOf(from), to: idOf(to) }));
  return {
    tenantId: dataflow.tenantId,
    rtId: dataflow.rtId,
    name: dataflow.name,
    pipelines: pipelines.filter((pipeline) => pipeline.dataflow === dataflow).map(pipelineView),
    edges: [...new Map(edges.map((edge) => [JSON.stringify(edge), edge])).values()],
  };
}

export function pipelineView({ definition, hosted, figures }: ListedPipeline): Api.PipelineView {
  const { name, address, placement } = definition;
  return {
    id: idOf(definition),
    rtId: address.pipelineRtId,
    name,
    placement,
    replica: hosted && replicaFigures(hosted),
    broker: figures,
  };
}

function replicaFigures({ status, counters, compiled, unfinishedRuns }: HostedPipeline): Api.ReplicaFigures {
  const nodeView = (node: NodeInfo): Api.NodeView => ({
    ...nameOf(node),
    counts: node.counts,
    latency: latencyView(counters.sampler.latencyOf(node)),
    outage: secrets.mask(node.outage),
    children: node.children.map(nodeView),
  });
  return {
    state: status.state,
    reason: secrets.mask(status.reason),
    records: counters.records,
    runs: { ...counters.runs, unfinished: unfinishedRuns },
    latency: latencyView(counters.latency),
    triggers: compiled.triggers.map(({ node }) => nodeView(node)),
    nodes: compiled.nodes.map(nodeView),
  };
}

function latencyView(histogram: LatencyHistogram | undefined): Api.Latency | undefined {
  if (!histogram?.count) return undefined;
  return {
    samples: histogram.count,
    meanMs: histogram.sumMs / histogram.count,
    p50Ms: histogram.percentile(0.5),
    p99Ms: histogram.percentile(0.99),
  };
}

export function runView(run: PastRun): Api.RunView {
  const { startedAt, durationMs, records, traceParent, error } = run;
  return {
    id: (run.id ??= randomUUID()),
    startedAt: new Date(Date.now() - (performance.now() - startedAt)).toISOString(),
    durationMs,
    outcome: error === undefined ? 'succeeded' : 'failed',
    records,
    traceId: traceIdsOf(traceParent).traceId,
    error,
  };
}

export function setAsideView({ id, kind, place, reason, time, value }: SetAsideMessage): Api.SetAsideView {
  return {
    id,
    kind,
    place,
    reason: describeFailure(reason),
    time,
    value: secrets.excerpt(value, LONGEST_SET_ASIDE_VALUE),
  };
}
