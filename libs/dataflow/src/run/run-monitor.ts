import { randomUUID } from 'node:crypto';
import type { NodeVisit, RejectedRecord, Run } from '@dataflow-host/pipeline';
import type { PipelineCounters } from './pipeline-counters';
import { describeFailure, type PastError } from '../monitoring/run-history';
import { type RunSpan, type TracedRun, tracing, validTraceParent } from '../monitoring/tracing';

/** Counts, times and traces one run. A dry run is traced and leaves no other mark. */
export class RunMonitor {
  readonly traceParent: string | undefined;
  readonly observer: ((visit: NodeVisit) => void) | undefined;
  private readonly span: RunSpan | undefined;
  private readonly isSampled: boolean;

  constructor(
    private readonly counters: PipelineCounters,
    dataflow: TracedRun['dataflow'],
    pipeline: TracedRun['pipeline'],
    request: TracedRun['request'],
  ) {
    const traceParent = validTraceParent(request.message?.traceParent ?? request.traceParent);
    this.span = tracing.beginSpan?.({ dataflow, pipeline, request, traceParent });
    this.traceParent = this.span?.traceParent ?? traceParent;
    const sample = request.isDryRun ? undefined : counters.sampler.take();
    this.isSampled = sample !== undefined;
    this.observer = both(sample, this.span?.observer);
  }

  /** For a run that has reached its outcome; an interrupted one is counted when it runs again. */
  count(run: Run, failure?: unknown): void {
    if (run.isDryRun) return;
    const outcome = failure ? 'failed' : 'succeeded';
    const records = run.records.counts(outcome);
    const durationMs = performance.now() - run.startedAt;
    this.counters.add(outcome, records);
    this.counters.latency.add(durationMs);
    this.counters.history.runs.add({
      id: run.knownId,
      startedAt: run.startedAt,
      durationMs,
      records,
      traceParent: this.traceParent,
      error: failure ? describeFailure(failure) : undefined,
    });
  }

  noteErrors(run: Run, rejections: readonly RejectedRecord[], fate: PastError['fate']): void {
    if (!run.isDryRun) this.counters.history.addErrors(run.id, rejections, fate);
  }

  end(run: Run, failure: unknown): void {
    if (this.isSampled) this.counters.sampler.rest();
    this.span?.end(run, failure);
  }
}

/** Input that is no JSON starts no run, and counts as one that failed. */
export function countRefusal(
  counters: PipelineCounters,
  rejection: RejectedRecord,
  fate: PastError['fate'],
): void {
  const id = randomUUID();
  const records = { input: 1, output: 0, error: 1, discarded: 0 };
  const error = describeFailure(rejection.message);
  counters.add('failed', records);
  counters.history.runs.add({
    id,
    startedAt: performance.now(),
    durationMs: 0,
    records,
    traceParent: undefined,
    error,
  });
  counters.history.addErrors(id, [rejection], fate);
}

function both(first: RunMonitor['observer'], second: RunMonitor['observer']): RunMonitor['observer'] {
  if (!first || !second) return first ?? second;
  return (visit) => {
    first(visit);
    second(visit);
  };
}
