import { messageOf } from '@dataflow-host/common';
import { type Json, type RejectedRecord, type Run } from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import type { PipelineDefinition } from '../definition/dataflow-definition';
import { logFieldsOf } from '../monitoring/log-fields';
import type { RunMonitor } from '../monitoring/run-monitor';
import { errorRecords, rejectionOfRun } from './error-record';
import type { ErrorRoute } from './error-route';
import type { PipelineCounters } from './pipeline-counters';
import type { RunOutside } from './run-outside';
import type { RunRequest } from './trigger';

interface EndingRun {
  readonly request: RunRequest;
  readonly run: Run;
  readonly outside: RunOutside;
  readonly monitor: RunMonitor;
}

/** Decides what becomes of a failed run and of the records that a run rejected. */
export class RunFailures {
  private readonly logger: Logger;

  constructor(
    private readonly definition: PipelineDefinition,
    private readonly errorRoute: ErrorRoute,
    private readonly counters: PipelineCounters,
  ) {
    this.logger = new Logger(definition.name);
  }

  /** Rejects with `failure` where the request's `onFailure` leaves it to the caller or the source. */
  async fail(ending: EndingRun, input: Json, failure: unknown): Promise<undefined> {
    const { request, run, monitor } = ending;
    const { onFailure } = request;
    const whole = rejectionOfRun(input, failure);
    const isSetAside = onFailure !== 'caller' && !this.errorRoute.hasPipeline && !run.isDryRun;
    if (isSetAside) this.counters.runsSetAside++;

    const isLeftToSource = onFailure === 'source' && isSetAside;
    // The hub logs what it sets aside, though without the ids of the run.
    this.logger[isLeftToSource ? 'debug' : 'error']({
      message: `A run failed and ${describeFate(ending, isSetAside)}. ${messageOf(failure)}`,
      ...logFieldsOf(run),
    });
    if (onFailure === 'caller' || isLeftToSource) {
      monitor.noteErrors(run, [whole], isLeftToSource ? 'set-aside' : 'caller');
      monitor.count(run, failure);
      throw failure;
    }
    if (isSetAside) {
      await this.errorRoute.setRunAside(whole, messageOf(failure), ending.outside);
      monitor.noteErrors(run, [whole], 'set-aside');
    }
    // The input holds the records that nodes rejected, but not those that the trigger could not read.
    const unread = request.rejected ?? [];
    await this.route(ending, isSetAside ? unread : [...unread, whole]);
    monitor.count(run, failure);
  }

  async route(
    { request, run, outside, monitor }: EndingRun,
    rejections: readonly RejectedRecord[],
  ): Promise<void> {
    if (run.isDryRun) return;
    const runKey = request.key ?? request.message?.messageId ?? run.id;
    const records = errorRecords(this.definition, rejections, runKey);
    await this.errorRoute.send(records, outside);
    monitor.noteErrors(run, rejections, this.errorRoute.hasPipeline ? 'error-pipeline' : 'set-aside');
  }
}

function describeFate({ request, run }: EndingRun, isSetAside: boolean): string {
  if (request.onFailure === 'caller') return 'the caller is told';
  if (run.isDryRun) return 'it was a dry run';
  return isSetAside ? 'its input is set aside' : 'its input goes to the error pipeline';
}
