import { type EventHub, HandBackError, type ReplayedDocument } from '@dataflow-host/event-hub';
import {
  type CompiledPipeline,
  DataPipelineException,
  type Json,
  type JsonArray,
  type JsonObject,
  messageOf,
  parseDocument,
  parseJson,
  type RejectedRecord,
  Run,
  RunInterruptedError,
} from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import type { DataflowDefinition, PipelineDefinition } from '../definition/dataflow-definition';
import type { HostSettings } from '../host-settings';
import { errorRecords, rejectionOfRun } from './error-record';
import { ErrorRoute } from './error-route';
import type { PipelineCounters } from './pipeline-counters';
import { PipelineSender } from './pipeline-sender';
import { RunOutside, type Sending } from './run-outside';
import type { Slots } from './slots';
import type { RunRequest } from './trigger';

/** An error batch holds a document three levels down. */
const ERROR_BATCH_DEPTH = 3;

/** What stays when a reload gives a pipeline new nodes. */
export interface RunnerSurroundings {
  readonly hub: EventHub;
  readonly settings: HostSettings;
  readonly counters: PipelineCounters;
  /** Commands have their own, so that they never wait behind the events that sent them. */
  readonly slots: { readonly events: Slots; readonly commands: Slots };
}

/** Takes one version of a pipeline through its runs: limits, nodes, confirms, error routing and counting. */
export class PipelineRunner {
  private readonly logger: Logger;
  private readonly interruption = new AbortController();
  private readonly sending: Sending;
  private readonly errorRoute: ErrorRoute;
  private readonly maxDepth: number;
  private readonly runs = new Set<Run>();
  private requests = 0;
  private onIdle: (() => void)[] = [];

  constructor(
    readonly dataflow: DataflowDefinition,
    readonly definition: PipelineDefinition,
    readonly compiled: CompiledPipeline,
    private readonly surroundings: RunnerSurroundings,
  ) {
    const { hub, settings, slots } = surroundings;
    const { signal } = this.interruption;
    const sender = new PipelineSender(dataflow, definition, hub, settings, signal);
    this.logger = new Logger(definition.name);
    this.sending = {
      sender,
      pipelineRtId: definition.address.pipelineRtId,
      maxHops: settings.maxHops,
      commandSlots: slots.commands,
    };
    const takesErrors = dataflow.pipelines.some(
      ({ errorPipelineRtId }) => errorPipelineRtId === definition.address.pipelineRtId,
    );
    this.maxDepth = settings.maxDepth + (takesErrors ? ERROR_BATCH_DEPTH : 0);
    this.errorRoute = new ErrorRoute(definition, sender, hub, signal);
  }

  /** Runs that are under way or wait for their turn. */
  get unfinished(): number {
    return this.requests;
  }

  /** See `TriggerHost.run`. */
  async run(request: RunRequest): Promise<Json | undefined> {
    const input = this.documentOf(request);
    const slots = this.slotsFor(request);
    this.requests++;
    const turn = slots?.acquire();
    if (turn) await turn;

    const outside = new RunOutside(
      this.sending,
      request,
      request.message?.traceParent ?? request.traceParent,
    );
    const run = this.begin(request, outside);
    let output: Json | undefined;
    let failure: unknown;
    try {
      try {
        this.interruption.signal.throwIfAborted();
        const result = request.skipNodes ? input : this.compiled.transform(input, run);
        output = result instanceof Promise ? await result : result;
      } finally {
        // Waiting for confirms needs no slot, and in one process those may depend on the next run.
        slots?.release();
        const confirms = run.settle();
        if (confirms) await confirms;
      }
    } catch (error) {
      failure = error ?? new Error('A node failed without saying why');
    }

    try {
      if (failure) return await this.fail(request, run, outside, input, failure);
      if (run.records.rejected.length > 0)
        await this.routeErrors(request, run, outside, run.records.rejected);
      this.count(run, 'succeeded');
      return output;
    } catch (error) {
      throw this.isInterruption(error) ? new HandBackError(messageOf(error)) : error;
    } finally {
      this.end(run);
    }
  }

  async replay({ kind, value, messageId }: ReplayedDocument): Promise<void> {
    if (kind === 'run')
      return void (await this.run({ input: { text: value }, onFailure: 'error-route', key: messageId }));
    const batch = parseJson(value, Infinity) as JsonObject;
    const outside = new RunOutside(this.sending, { input: batch, onFailure: 'source' }, undefined);
    await this.errorRoute.send((batch.get('records') as JsonArray).items, (text) => outside.message(text));
  }

  /** Ends every run at its next wait, and leaves its data at the source. */
  interrupt(reason: string): void {
    this.interruption.abort(new RunInterruptedError(reason));
    for (const run of this.runs) run.interrupt(reason);
  }

  async idle(): Promise<void> {
    if (this.requests > 0) await new Promise<void>((resolve) => this.onIdle.push(resolve));
  }

  private documentOf({ input, onFailure }: RunRequest): Json {
    if (input === null || typeof input !== 'object' || input.constructor !== Object) return input as Json;
    const { counters } = this.surroundings;
    try {
      return parseDocument((input as { text: string | null }).text, this.maxDepth);
    } catch (error) {
      counters.add('failed', { input: 1, output: 0, error: 1, discarded: 0 });
      // The hub logs what it sets aside.
      if (onFailure === 'source') counters.runsSetAside++;
      else this.logger.error(`Refused the input. ${messageOf(error)}`);
      throw error;
    }
  }

  private slotsFor({ command, message }: RunRequest): Slots | undefined {
    const { events, commands } = this.surroundings.slots;
    if (command) return commands;
    // An event keeps its slot while it waits for a reply, so what that reply waits for must not need one.
    return message?.awaitedBy?.includes(this.sending.pipelineRtId) ? undefined : events;
  }

  private begin(request: RunRequest, outside: RunOutside): Run {
    const run = new Run({
      outside,
      isDryRun: request.isDryRun,
      timeoutMs: this.surroundings.settings.runTimeoutSeconds * 1000,
    });
    if (request.recordCount !== undefined) run.records.admit(request, request.recordCount);
    request.rejected?.forEach((rejection) => run.records.reject(rejection));
    this.runs.add(run);
    if (!this.interruption.signal.aborted) request.onStart?.(run.id);
    return run;
  }

  private async fail(
    request: RunRequest,
    run: Run,
    outside: RunOutside,
    input: Json,
    failure: unknown,
  ): Promise<undefined> {
    if (this.isInterruption(failure)) throw failure;
    const { errorRoute } = this;
    const { onFailure } = request;
    const isSetAside = onFailure !== 'caller' && !errorRoute.hasPipeline && !run.isDryRun;
    if (isSetAside) this.surroundings.counters.runsSetAside++;
    if (onFailure === 'source' && isSetAside) {
      this.count(run, 'failed');
      throw failure;
    }
    const fate =
      onFailure === 'caller'
        ? 'the caller is told'
        : run.isDryRun
          ? 'it was a dry run'
          : isSetAside
            ? 'its input is set aside'
            : 'its input goes to the error pipeline';
    this.logger.error({ message: `A run failed and ${fate}. ${messageOf(failure)}`, runId: run.id });
    if (onFailure === 'caller') {
      this.count(run, 'failed');
      throw failure;
    }
    // The input holds the records that nodes rejected, but not those that the trigger could not read.
    const unread = request.rejected ?? [];
    const whole = rejectionOfRun(input, failure);
    if (isSetAside) await errorRoute.setRunAside(whole, messageOf(failure));
    await this.routeErrors(request, run, outside, isSetAside ? unread : [...unread, whole]);
    this.count(run, 'failed');
  }

  private async routeErrors(
    request: RunRequest,
    run: Run,
    outside: RunOutside,
    rejections: readonly RejectedRecord[],
  ): Promise<void> {
    if (run.isDryRun) return;
    const records = errorRecords(
      this.definition,
      rejections,
      request.key ?? request.message?.messageId ?? run.id,
    );
    await this.errorRoute.send(records, (value) => outside.message(value));
  }

  private count(run: Run, outcome: 'succeeded' | 'failed'): void {
    if (!run.isDryRun) this.surroundings.counters.add(outcome, run.records.counts(outcome));
  }

  private end(run: Run): void {
    this.runs.delete(run);
    if (--this.requests === 0 && this.onIdle.length > 0)
      for (const resolve of this.onIdle.splice(0)) resolve();
  }

  private isInterruption(error: unknown): boolean {
    const cause = error instanceof DataPipelineException ? error.cause : error;
    return (
      this.interruption.signal.aborted ||
      cause instanceof RunInterruptedError ||
      cause instanceof HandBackError
    );
  }
}
