import { messageOf } from '@dataflow-host/common';
import { RedeliverError } from '@dataflow-host/event-hub';
import { isTransient, type Json, type RejectedRecord } from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import type { PipelineDefinition } from '../definition/dataflow-definition';
import { secrets } from '../monitoring/secrets';
import { RunLogEntry } from './log-fields';
import type { RunRequest } from '../trigger';
import type { HostedRun } from './hosted-run';
import { errorRecords, rejectionOfRun } from './error-record';
import type { ErrorRoute } from './error-route';
import { inputWithOnly } from './replay-input';
import { countRefusal } from './run-monitor';
import type { PipelineCounters } from './pipeline-counters';

/** Only a replay can settle such a failure, so its input is set aside whoever else is told of it. */
const needsPerson = ({ code }: RejectedRecord): boolean => code === 'ONCE_UNKNOWN';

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
  async fail(hosted: HostedRun, input: Json, failure: unknown): Promise<undefined> {
    const { request, run, monitor } = hosted;
    const { onFailure } = request;
    secrets.maskError(failure);
    const whole = rejectionOfRun(input, failure);
    if (request.delivery?.mayRedeliver && isTransient(failure)) this.postpone(hosted, whole, failure);
    hosted.allowReport();
    // What has interrupted this run may be stopping the error pipeline too.
    const goesToPipeline = onFailure !== 'caller' && this.errorRoute.hasPipeline && !hosted.fate;
    const isSetAside = !run.isDryRun && (needsPerson(whole) || (onFailure !== 'caller' && !goesToPipeline));
    if (isSetAside) this.counters.runsSetAside++;

    const isLeftToSource = onFailure === 'source' && isSetAside;
    // The hub logs what it sets aside, though without the ids of the run.
    this.logger[isLeftToSource ? 'debug' : 'error'](
      new RunLogEntry(run, `A run failed and ${describeFate(hosted, isSetAside)}. ${messageOf(failure)}`),
    );
    if (isSetAside && !isLeftToSource)
      await this.errorRoute.setRunAside(whole, messageOf(failure), hosted.outside);
    if (!goesToPipeline) monitor.noteErrors(run, [whole], isSetAside ? 'set-aside' : 'caller');
    // The input holds the records that nodes rejected, but not those that the trigger could not read.
    const unread = onFailure === 'caller' ? [] : (request.rejected ?? []);
    // Numbered after the records that were sent already, so that no two errors share an id.
    const first = Math.max(unread.length, hosted.routed);
    if (unread.length > 0) await this.route(hosted, unread, 0);
    if (goesToPipeline) await this.route(hosted, [whole], first);
    monitor.count(run, failure);
    if (onFailure === 'caller' || isLeftToSource) throw failure;
  }

  /** For input that is no JSON, and so starts no run. */
  refuse({ onFailure }: RunRequest, text: string | null, error: unknown): void {
    countRefusal(this.counters, rejectionOfRun(text, error), onFailure === 'source' ? 'set-aside' : 'caller');
    // The hub logs what it sets aside.
    if (onFailure === 'source') this.counters.runsSetAside++;
    else this.logger.error(`Refused the input. ${messageOf(error)}`);
  }

  /** Sends the records that the run has rejected since the last call. Gives no promise if there are none. */
  routeRejected(hosted: HostedRun): Promise<void> | undefined {
    const { rejected } = hosted.run.records;
    const first = hosted.routed;
    hosted.routed = rejected.length;
    return rejected.length > first ? this.route(hosted, rejected.slice(first), first) : undefined;
  }

  private postpone({ request, run, monitor }: HostedRun, whole: RejectedRecord, failure: unknown): never {
    const { redelivery = [] } = this.definition;
    const attempt = request.message?.attempt ?? 1;
    const seconds = (redelivery[attempt - 1] ?? 0) / 1000;
    this.logger.warn(
      new RunLogEntry(
        run,
        `Attempt ${attempt} of ${redelivery.length + 1} failed, and the event comes back in ${seconds} s. ${messageOf(failure)}`,
      ),
    );
    this.counters.redeliveries++;
    monitor.noteErrors(run, [whole], 'redelivery');
    monitor.count(run, failure);
    throw new RedeliverError(messageOf(failure), { cause: failure });
  }

  private async route(
    hosted: HostedRun,
    rejections: readonly RejectedRecord[],
    first: number,
  ): Promise<void> {
    const { request, run, outside, monitor, input } = hosted;
    if (run.isDryRun) return;
    const runKey = request.key ?? request.message?.messageId ?? run.id;
    const keys = rejections.map((rejection) => monitor.businessKeyOf(rejection, input));
    const records = errorRecords(this.definition, rejections, keys, runKey, first, request.message?.attempt);
    // Records that can run again are set aside apart from those that cannot, such as lines that were unreadable.
    const { hasPipeline } = this.errorRoute;
    let start = 0;
    for (let end = 1; end <= rejections.length; end++) {
      const isAlike = hasPipeline || rejections[end]?.arrival?.array === rejections[start]!.arrival?.array;
      if (isAlike && end < rejections.length) continue;
      const alike = rejections.slice(start, end);
      await this.errorRoute.send(records.slice(start, end), outside, (from, to) =>
        inputWithOnly(alike.slice(from, to), input),
      );
      start = end;
    }
    for (const [index, rejection] of rejections.entries()) {
      if (!hasPipeline || !needsPerson(rejection) || rejection.record === input) continue;
      await this.errorRoute.send([records[index]!], outside, () => inputWithOnly([rejection], input), false);
    }
    monitor.noteErrors(run, rejections, hasPipeline ? 'error-pipeline' : 'set-aside', keys);
  }
}

function describeFate({ request, run }: HostedRun, isSetAside: boolean): string {
  if (isSetAside) return 'its input is set aside';
  if (request.onFailure === 'caller') return 'the caller is told';
  return run.isDryRun ? 'it was a dry run' : 'its input goes to the error pipeline';
}
