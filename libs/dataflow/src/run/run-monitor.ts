import { randomUUID } from 'node:crypto';
import { messageOf } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import { pipelineKey } from '@dataflow-host/event-hub';
import {
  type Json,
  JsonArray,
  JsonObject,
  type NodeVisit,
  type RejectedRecord,
  type Run,
} from '@dataflow-host/pipeline';
import type { RunIndex } from '../monitoring/run-index';
import { businessKeysIn, describeKeys, inheritedKey } from './business-key';
import { inputWithOnly } from './replay-input';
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
  /** From the input; or else from the message that caused the run; or else from the final document. */
  businessKeys: readonly string[] | undefined;
  private readonly span: RunSpan | undefined;
  private readonly isSampled: boolean;
  private readonly counters: PipelineCounters;
  private onEnd?: ReturnType<RunListener>[];

  constructor(
    private readonly services: {
      readonly counters: PipelineCounters;
      readonly runIndex: RunIndex;
      readonly runListeners: readonly RunListener[];
    },
    private readonly dataflow: TracedRun['dataflow'],
    private readonly pipeline: TracedRun['pipeline'],
    private readonly request: TracedRun['request'],
    input: Json,
  ) {
    const counters = (this.counters = services.counters);
    this.businessKeys = this.keysIn(input) ?? inheritedKey(request.message?.businessKey);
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

  noteOutput(output: Json | undefined): void {
    this.businessKeys ??= this.keysIn(output ?? null);
  }

  /** A record of a batch has a key of its own. */
  businessKeyOf(rejection: RejectedRecord, input: Json): string | undefined {
    const { businessKeys } = this;
    if (!businessKeys || rejection.record === input) return describeKeys(businessKeys);
    const alone =
      inputWithOnly([rejection], input) ?? JsonObject.of({ records: JsonArray.of([rejection.record]) });
    return describeKeys(this.keysIn(alone) ?? (this.pipeline.businessKey ? undefined : businessKeys));
  }

  /** For a run that has reached its outcome; an interrupted one is counted when it runs again. */
  count(run: Run, failure?: unknown): void {
    if (run.isDryRun) return;
    const outcome = failure ? 'failed' : 'succeeded';
    const records = run.records.counts(outcome);
    const durationMs = performance.now() - run.startedAt;
    this.counters.add(outcome, records);
    this.counters.latency.add(durationMs);
    const { businessKeys, traceParent } = this;
    const past = {
      id: run.knownId,
      startedAt: run.startedAt,
      durationMs,
      records,
      traceParent,
      businessKey: describeKeys(businessKeys),
      error: failure ? describeFailure(failure) : undefined,
    };
    this.counters.history.runs.add(past);
    if (businessKeys ?? traceParent)
      this.services.runIndex.add(pipelineKey(this.pipeline.address), past, businessKeys);
  }

  noteErrors(
    run: Run,
    rejections: readonly RejectedRecord[],
    fate: PastError['fate'],
    businessKeys = [describeKeys(this.businessKeys)],
  ): void {
    if (!run.isDryRun) this.counters.history.addErrors(run.id, rejections, fate, businessKeys);
  }

  end(run: Run, failure: unknown): void {
    if (this.isSampled) this.counters.sampler.rest();
    this.span?.end(run, failure, describeKeys(this.businessKeys));
    this.onEnd?.forEach((end) => end && guarded(() => end(failure)));
  }

  private keysIn(document: Json): string[] | undefined {
    const { businessKey } = this.pipeline;
    const keys = businessKey && businessKeysIn(document, businessKey);
    return keys?.length ? keys : undefined;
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
