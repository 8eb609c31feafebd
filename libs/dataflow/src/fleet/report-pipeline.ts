import { randomUUID } from 'node:crypto';
import { pipelineKey } from '@dataflow-host/event-hub';
import type { NodeInfo } from '@dataflow-host/pipeline';
import { nameOf, type PastRun } from '../monitoring/run-history';
import { isInTrace, type RunIndex } from '../monitoring/run-index';
import { secrets } from '../monitoring/secrets';
import { traceIdsOf } from '../monitoring/tracing';
import { describeKeys } from '../run/business-key';
import type { HostedRun } from '../run/hosted-run';
import type { PipelineSupervisor } from '../supervision/pipeline-supervisor';
import type { NodeReport, NodeTreeReport, RunReport, SearchReport } from './reports';

const MOST_UNFINISHED = 20;
export const MOST_FOUND = 500;

export function reportNodes({ counters, compiled }: PipelineSupervisor): NodeTreeReport {
  const report = (node: NodeInfo): NodeReport => ({
    ...nameOf(node),
    counts: { ...node.counts },
    latency: counters.sampler.latencyOf(node)?.summary(),
    outage: secrets.mask(node.outage),
    children: node.children.map(report),
  });
  return { triggers: compiled.triggers.map(({ node }) => report(node)), nodes: compiled.nodes.map(report) };
}

/** The oldest runs that are under way, and the latest that have ended. */
export function reportRuns({ activeRuns, counters }: PipelineSupervisor): RunReport[] {
  const unfinished = activeRuns.filter(({ run }) => !run.isDryRun).slice(0, MOST_UNFINISHED);
  return [...unfinished.map(reportUnfinished), ...counters.history.runs.newestFirst().map(reportEnded)];
}

export function reportSearch(
  pipelines: readonly PipelineSupervisor[],
  index: RunIndex,
  query: string,
): SearchReport {
  const byKey = new Map(pipelines.map((pipeline) => [pipelineKey(pipeline.definition.address), pipeline]));
  // A hit would confirm a guess at a secret.
  const isAllowed = secrets.mask(query) === query;
  const ended = isAllowed ? index.find(query).filter(({ pipelineKey }) => byKey.has(pipelineKey)) : [];
  const unfinished = [...byKey].flatMap(([pipeline, { activeRuns }]) =>
    activeRuns
      .filter(({ monitor }) => monitor.businessKeys?.includes(query) || isInTrace(monitor.traceParent, query))
      .map((hosted) => ({ pipeline, ...reportUnfinished(hosted) })),
  );
  const runs = [
    ...ended
      .slice(-MOST_FOUND)
      .map(({ pipelineKey, run }) => ({ pipeline: pipelineKey, ...reportEnded(run) })),
    ...(isAllowed ? unfinished.slice(0, MOST_FOUND) : []),
  ];
  return { runs, omitted: Math.max(ended.length - MOST_FOUND, 0), since: timeOf(index.completeSince) };
}

function reportEnded(run: PastRun): RunReport {
  const { startedAt, durationMs, records, businessKey, traceParent, error } = run;
  return {
    id: (run.id ??= randomUUID()),
    startedAt: timeOf(startedAt),
    durationMs,
    outcome: error === undefined ? 'succeeded' : 'failed',
    records,
    businessKey,
    traceId: traceIdsOf(traceParent).traceId,
    error,
  };
}

function reportUnfinished({ run, monitor }: HostedRun): RunReport {
  return {
    id: run.id,
    startedAt: timeOf(run.startedAt),
    durationMs: performance.now() - run.startedAt,
    outcome: 'unfinished',
    records: { ...run.records.counts('succeeded'), output: 0 },
    businessKey: describeKeys(monitor.businessKeys),
    traceId: traceIdsOf(monitor.traceParent).traceId,
  };
}

/** @param time On the clock of `performance.now`. */
function timeOf(time: number): string {
  return new Date(Date.now() - (performance.now() - time)).toISOString();
}
