import { HandBackError, messageOf } from '@dataflow-host/common';
import { type ReplayedDocument, type WaitingCounts } from '@dataflow-host/event-hub';
import { type CompiledPipeline, type Json, parseDocument, Run } from '@dataflow-host/pipeline';
import type { DataflowDefinition, PipelineDefinition } from '../definition/dataflow-definition';
import { orderKeyOf } from '../definition/event-policy';
import type { SecretTracker } from '../monitoring/secret-tracker';
import type { RunRequest } from '../trigger';
import { ActiveRuns } from './active-runs';
import { answerOf, trackerFactory } from './caller-answer';
import { ErrorRoute } from './error-route';
import { HostedRun } from './hosted-run';
import { PipelineSender } from './pipeline-sender';
import { parseErrorBatch } from './replay-input';
import { RunFailures } from './run-failures';
import { RunMonitor } from './run-monitor';
import { RunOutside } from './run-outside';
import type { RunnerServices } from './services';
import type { Slots } from './slots';

/** An error batch holds a document three levels down. */
const ERROR_BATCH_DEPTH = 3;

/** Takes one version of a pipeline through its runs: limits, nodes, confirms, error routing and counting. */
export class PipelineRunner {
  readonly runs = new ActiveRuns();
  /** The next version behind the same triggers. It gets the runs that have yet to begin, or begin again. */
  successor?: PipelineRunner;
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

  /** See `Transport.waitingHere`. */
  get waitingEvents(): WaitingCounts | undefined {
    return this.services.hub.transport.waitingHere(this.definition.address);
  }

  /** See `TriggerHost.run`. */
  run(request: RunRequest): Promise<Json | undefined> {
    const given = request.input;
    let input: Json;
    try {
      input = isText(given) ? parseDocument(given.text, this.maxDepth) : given;
    } catch (error) {
      this.failures.refuse(request, isText(given) ? given.text : null, error);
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
      if (hosted.isInterruptedBy(failure)) throw failure as Error;
      return await hosted.await(this.failures.fail(hosted, input, failure));
    } catch (error) {
      failure ??= error;
      if (!hosted.isInterruptedBy(error)) throw error;
      if (hosted.fate !== 'restart') throw new HandBackError(messageOf(error));
      if (!holdsSlot) slots?.reclaim();
      holdsSlot = false;
      return this.successor!.attempt(request, input, slots, undefined, run);
    } finally {
      if (holdsSlot) slots?.release();
      runs.started.delete(hosted);
      runs.leave();
      hosted.end(failure);
    }
  }

  private refusalOf({ command, signal, delivery }: RunRequest): string | undefined {
    if (delivery?.begin() === false) return 'The event has gone back to its queue';
    if (signal?.aborted) return messageOf(signal.reason);
    const { refusal } = this.runs;
    return refusal && (!command || refusal.includesCommands) ? refusal.reason : undefined;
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

/** No value of a document is a plain object. */
function isText(input: RunRequest['input']): input is Exclude<RunRequest['input'], Json> {
  return input?.constructor === Object;
}
