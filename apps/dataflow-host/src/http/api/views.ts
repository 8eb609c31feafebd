import { randomUUID } from 'node:crypto';
import {
  type DataflowDefinition,
  edgesOf,
  type PipelineSupervisor,
  type LatencyHistogram,
  nameOf,
  type PastRun,
  secrets,
  traceIdsOf,
} from '@dataflow-host/dataflow';
import type { NodeInfo } from '@dataflow-host/pipeline';
import { idOf, type ListedPipeline } from '../pipeline-directory';
import type * as Api from './api-types';

/** Tells this process from an earlier one on the same machine. */
export const REPLICA_ID = randomUUID();

export function dataflowView(
  dataflow: DataflowDefinition,
  pipelines: readonly ListedPipeline[],
  isBrief: boolean,
): Api.DataflowView {
  const edges = edgesOf(dataflow).map(({ kind, from, to }) => ({ kind, from: idOf(from), to: idOf(to) }));
  return {
    tenantId: dataflow.tenantId,
    rtId: dataflow.rtId,
    name: dataflow.name,
    pipelines: pipelines
      .filter((pipeline) => pipeline.dataflow === dataflow)
      .map((pipeline) => pipelineView(pipeline, isBrief)),
    edges: [...new Map(edges.map((edge) => [JSON.stringify(edge), edge])).values()],
  };
}

export function pipelineView(
  { dataflow, definition, hosted, figures }: ListedPipeline,
  isBrief = false,
): Api.PipelineView {
  const { name, address, placement } = definition;
  const total = hosted && activityOf(hosted);
  return {
    id: idOf(definition),
    rtId: address.pipelineRtId,
    name,
    placement,
    answersCalls:
      edgesOf(dataflow).some(({ kind, to }) => kind === 'command' && to === definition) ||
      (hosted?.compiled.triggers.some(({ node }) => node.type === 'FromHttpRequest@1') ?? false),
    total,
    shares: total ? [{ replica: REPLICA_ID, ...total }] : [],
    replica: total && !isBrief ? { ...total, ...nodeTree(hosted) } : undefined,
    broker: figures,
  };
}

function activityOf({ status, counters, unfinishedRuns }: PipelineSupervisor): Api.Activity {
  return {
    state: status.state,
    reason: secrets.mask(status.reason),
    records: counters.records,
    runs: { ...counters.runs, unfinished: unfinishedRuns },
    latency: latencyView(counters.latency),
  };
}

export function nodeTree({ counters, compiled }: PipelineSupervisor): Api.NodeTree {
  const nodeView = (node: NodeInfo): Api.NodeView => ({
    ...nameOf(node),
    counts: node.counts,
    latency: latencyView(counters.sampler.latencyOf(node)),
    outage: secrets.mask(node.outage),
    children: node.children.map(nodeView),
  });
  return {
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
