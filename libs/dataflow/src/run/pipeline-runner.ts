import { messageOf } from '@dataflow-host/common';
import {
  type EventHub,
  HandBackError,
  type PipelineAddress,
  type ReplayedDocument,
} from '@dataflow-host/event-hub';
import {
  type CompiledPipeline,
  DataPipelineException,
  type Json,
  parseDocument,
  Run,
  RunInterruptedError,
} from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import type { DataflowDefinition, PipelineDefinition } from '../definition/dataflow-definition';
import { orderKeyOf } from '../definition/event-policy';
import type { HostSettings } from '../host-settings';
import type { RunIndex } from '../monitoring/run-index';
import type { SecretTracker } from '../monitoring/secret-tracker';
import type { RunRequest } from '../trigger';
import { ActiveRuns } from './active-runs';
import type { Admission } from './admission';
import { answerOf, trackerFactory } from './caller-answer';
import { rejectionOfRun } from './error-record';
import { ErrorRoute } from './error-route';
import { HostedRun } from './hosted-run';
import type { PipelineCounters } from './pipeline-counters';
import { PipelineSender } from './pipeline-sender';
import { parseErrorBatch } from './replay-input';
import { RunFailures } from './run-failures';
import { countRefusal, type RunListener, RunMonitor } from './run-monitor';
import { RunOutside } from './run-outside';
import type { Slots } from './slots';

/** An error batch holds a document three levels down. */
const ERROR_BATCH_DEPTH = 3;

/** What all pipelines of a host share. */
export interface HostServices {
  readonly hub: EventHub;
  readonly settings: HostSettings;
  readonly runListeners: readonly RunListener[];
  /** Told before each send to a pipeline that does not run here. */
  readonly onSendElsewhere?: (target: PipelineAddress) => void;
  readonly runIndex: RunIndex;
}

/** What stays when a reload gives a pipeline new nodes. */
export interface RunnerServices extends HostServices {
  readonly counters: PipelineCounters;
  readonly admission: Admission;
}

/** Takes one version of a pipeline through its runs: limits, nodes, confirms, error routing and counting. */
export class PipelineRunner {
  readonly runs = new ActiveRuns();
  /** The next version behind the same triggers. It gets the runs that have yet to begin, or begin again. */
  successor?: PipelineRunner;
  private readonly logger: Logger;
  private readonly sender: PipelineSender;
  private readonly errorRoute: ErrorRoute;
  private readonly failures: RunFailures;
  private readonly maxDepth: number;
  private readonly newTracker?: (input: Json) => SecretTracker;

  constructor(
    readonly dataflow: DataflowDefinition,
    readonly definition: PipelineDefinition,
    readonly compiled: CompiledPipeline,
    private readonly services: RunnerServices,
  ) {
    const { hub, settings, counters } = services;
    this.sender = new PipelineSender(dataflow, definition, hub.transport, settings, services.onSendElsewhere);
    this.logger = new Logger(definition.name);

    const takesErrors = dataflow.pipelines.some(
      ({ errorPipelineRtId }) => errorPipelineRtId === this.sender.rtId,
    );
    this.maxDepth = settings.maxDepth + (takesErrors ? ERROR_BATCH_DEPTH : 0);
    this.newTracker = trackerFactory(dataflow, definition);
    this.errorRoute = new ErrorRoute(definition, hub);
    this.failures = new RunFailures(definition, this.errorRoute, counters);
  }

  /** Why what the runs send has to wait, if it does. */
  get outage(): string | undefined {
    return this.sender.outage ?? this.errorRoute.outage;
  }

  /** See `TriggerHost.run`. */
  run(request: RunRequest): Promise<Json | undefined> {
    let input: Json;
    try {
      input = this.documentOf(request);
    } catch (error) {
      return Promise.reject(error as Error);
    }
    const slots = this.services.admission.slotsFor(request);
    return this.attempt(request, input, slots, slots?.acquire());
  }

  async replay({ kind, value, messageId, isReplay }: ReplayedDocument): Promise<void> {
    const batch = kind === 'records' ? parseErrorBatch(value) : undefined;
    if (batch && batch.input === undefined) {
      const from = new RunOutside(this.sender, this.runs, { input: null, onFailure: 'source' });
      return this.errorRoute.passOn(batch.records, from);
    }
    const input = batch ? batch.input! : { text: value };
    await this.run({ input, onFailure: 'error-route', key: messageId, isReplay });
  }

  /**
   * @param turn Resolves when the run has its slot. Absent if it has it already.
   * @param earlier The same run, as an earlier version began it.
   */
  private async attempt(
    request: RunRequest,
    input: Json,
    slots: Slots | undefined,
    turn?: Promise<void>,
    earlier?: Run,
  ): Promise<Json | undefined> {
    const { runs } = this;
    runs.count++;
    if (turn) await turn;
    if (this.successor) {
      const moved = this.successor.attempt(request, input, slots, undefined, earlier);
      runs.leave();
      return moved;
    }
    const refusal = this.refusalOf(request);
    if (refusal) {
      slots?.release();
      runs.leave();
      throw new HandBackError(refusal);
    }

    const tracker = request.onAnswer && this.newTracker?.(input);
    const hosted = this.begin(request, input, slots, earlier, tracker);
    const { run, monitor } = hosted;
    const onAbort = request.signal && (() => this.abort(hosted));
    if (onAbort) request.signal.addEventListener('abort', onAbort);
    let holdsSlot = true;
    let output: Json | undefined;
    let failure: unknown;
    try {
      try {
        if (!earlier) request.onStart?.(run.id);
        if (request.delivery && this.definition.orderBy) orderKeyOf(input, this.definition.orderBy);
        const result = request.skipNodes ? input : this.compiled.transform(input, run);
        output = result instanceof Promise ? await hosted.await(result) : result;
        hosted.isThrough = true;
      } finally {
        hosted.isInNodes = false;
        // Waiting for confirms needs no slot, and in one process those may depend on the next run.
        // A run that begins again keeps it, so that no later one overtakes it.
        holdsSlot = hosted.fate === 'restart';
        if (!holdsSlot) slots?.release();
        const confirms = run.settle();
        if (confirms) await hosted.await(confirms);
      }
    } catch (error) {
      failure = error ?? new Error('A node failed without saying why');
    }

    try {
      if (!failure) {
        try {
          monitor.noteOutput(output);
          const routing = this.failures.routeRejected(hosted);
          if (routing) await hosted.await(routing);
          request.onAnswer?.(answerOf(run, output ?? null, tracker));
          monitor.count(run);
          return output;
        } catch (error) {
          // A record that no message can hold. A timer's input is kept instead, so that the run can be replayed.
          if (!request.hasNoSource) throw error;
          failure = error;
        }
      }
      if (isInterruption(hosted, failure)) throw failure as Error;
      return await hosted.await(this.failures.fail(hosted, input, failure));
    } catch (error) {
      failure ??= error;
      if (!isInterruption(hosted, error)) throw error;
      if (hosted.fate !== 'restart') throw new HandBackError(messageOf(error));
      if (!holdsSlot) slots?.reclaim();
      holdsSlot = false;
      return this.successor!.attempt(request, input, slots, undefined, run);
    } finally {
      if (holdsSlot) slots?.release();
      if (onAbort) request.signal.removeEventListener('abort', onAbort);
      run.endDeadline();
      runs.started.delete(hosted);
      runs.leave();
      monitor.end(run, failure);
    }
  }

  private refusalOf({ command, signal, delivery }: RunRequest): string | undefined {
    if (delivery?.begin() === false) return 'The event has gone back to its queue';
    if (signal?.aborted) return messageOf(signal.reason);
    const { refusal } = this.runs;
    return refusal && (!command || refusal.includesCommands) ? refusal.reason : undefined;
  }

  /** The events of a timer's run still go out once its nodes are done, since nobody would send them again. */
  private abort(hosted: HostedRun): void {
    const { hasNoSource, signal } = hosted.request;
    if (hosted.isInNodes || !hasNoSource) hosted.interrupt(messageOf(signal!.reason));
  }

  private documentOf({ input, onFailure }: RunRequest): Json {
    if (!isText(input)) return input;
    const { counters } = this.services;
    const { text } = input;
    try {
      return parseDocument(text, this.maxDepth);
    } catch (error) {
      countRefusal(counters, rejectionOfRun(text, error), onFailure === 'source' ? 'set-aside' : 'caller');
      // The hub logs what it sets aside.
      if (onFailure === 'source') counters.runsSetAside++;
      else this.logger.error(`Refused the input. ${messageOf(error)}`);
      throw error;
    }
  }

  private begin(
    request: RunRequest,
    input: Json,
    slots: Slots | undefined,
    earlier: Run | undefined,
    tracker?: SecretTracker,
  ): HostedRun {
    const { services } = this;
    const monitor = new RunMonitor(services, this.dataflow, this.definition, request, input);
    // Not assigned to a property: V8 puts such a function in the old generation, and the run's data would follow.
    const sendRejected = () => this.failures.routeRejected(hosted);
    const outside = new RunOutside(this.sender, this.runs, request, monitor, slots, sendRejected);
    const run = new Run({
      outside,
      observer: tracker?.observer(monitor.observer) ?? monitor.observer,
      onRead: tracker?.onRead,
      isDryRun: request.isDryRun,
      isAwaited: request.onFailure === 'caller',
      timeoutMs: services.settings.runTimeoutSeconds * 1000,
      order: services.admission.orderFor(request, slots),
    });
    run.knownId = earlier?.knownId;
    outside.run = run;
    monitor.begin(run);
    if (request.recordCount !== undefined) run.records.admit(request, request.recordCount);
    request.rejected?.forEach((rejection) => run.records.reject(rejection));
    const hosted: HostedRun = new HostedRun(request, input, run, outside, monitor);
    this.runs.started.add(hosted);
    return hosted;
  }
}

function isInterruption({ fate }: HostedRun, error: unknown): boolean {
  const cause = error instanceof DataPipelineException ? error.cause : error;
  return fate !== undefined || cause instanceof RunInterruptedError || cause instanceof HandBackError;
}

/** No value of a document is a plain object. */
function isText(input: RunRequest['input']): input is Exclude<RunRequest['input'], Json> {
  return input?.constructor === Object;
}
