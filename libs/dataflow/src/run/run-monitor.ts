import { randomUUID } from 'node:crypto';
import { messageOf } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import type { NodeVisit, RejectedRecord, Run } from '@dataflow-host/pipeline';
import type { PipelineCounters } from './pipeline-counters';
import { describeFailure, type PastError } from '../monitoring/run-history';
import { type RunSpan, type TracedRun, tracing, validTraceParent } from '../monitoring/tracing';

export interface StartedRun {
  readonly dataflow: TracedRun['dataflow'];
  readonly definition: TracedRun['pipeline'];
  readonly request: TracedRun['request'];
  readonly run: Run;
}

/**
 * Called before a run's first node. The function that it may return is called when the run has ended in any
 * way. A run that a reload makes begin again is reported again, with the same id.
 */
export type RunListener = (started: StartedRun) => ((failure: unknown) => void) | undefined | void;

/** Counts, times and traces one run. A dry run is traced and leaves no other mark. */
export class RunMonitor {
  readonly traceParent: string | undefined;
  readonly observer: ((visit: NodeVisit) => void) | undefined;
  private readonly span: RunSpan | undefined;
  private readonly isSampled: boolean;
  private readonly counters: PipelineCounters;
  private onEnd?: ReturnType<RunListener>[];

  constructor(
    private readonly services: {
      readonly counters: PipelineCounters;
      readonly runListeners: readonly RunListener[];
    },
    private readonly dataflow: TracedRun['dataflow'],
    private readonly pipeline: TracedRun['pipeline'],
    private readonly request: TracedRun['request'],
  ) {
    const counters = (this.counters = services.counters);
    const traceParent = validTraceParent(request.message?.traceParent ?? request.traceParent);
    this.span = tracing.beginSpan?.({ dataflow, pipeline, request, traceParent });
    this.traceParent = this.span?.traceParent ?? traceParent;
    const sample = request.isDryRun ? undefined : counters.sampler.take();
    this.isSampled = sample !== undefined;
    this.observer = both(sample, this.span?.observer);
  }

  begin(run: Run): void {
    const { runListeners } = this.services;
    if (runListeners.length === 0) return;
    const started = { dataflow: this.dataflow, definition: this.pipeline, request: this.request, run };
    this.onEnd = runListeners.map((listener) => guarded(() => listener(started)));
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
    this.onEnd?.forEach((end) => end && guarded(() => end(failure)));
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

/** A listener's mistake must not change what becomes of the data. */
function guarded<Result>(listen: () => Result): Result | undefined {
  try {
    return listen();
  } catch (error) {
    new Logger('Host').error(`A listener of runs failed: ${messageOf(error)}`);
    return undefined;
  }
}

function both(first: RunMonitor['observer'], second: RunMonitor['observer']): RunMonitor['observer'] {
  if (!first || !second) return first ?? second;
  return (visit) => {
    first(visit);
    second(visit);
  };
}
