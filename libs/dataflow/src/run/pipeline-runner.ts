import { InFlight, messageOf } from '@dataflow-host/common';
import { type EventHub, HandBackError, type ReplayedDocument } from '@dataflow-host/event-hub';
import {
  type CompiledPipeline,
  DataPipelineException,
  type Json,
  type JsonArray,
  type JsonObject,
  parseDocument,
  parseJson,
  Run,
  RunInterruptedError,
} from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import type { DataflowDefinition, PipelineDefinition } from '../definition/dataflow-definition';
import type { HostSettings } from '../host-settings';
import { countRefusal, RunMonitor } from './run-monitor';
import { secrets } from '../monitoring/secrets';
import { rejectionOfRun } from './error-record';
import { ErrorRoute } from './error-route';
import type { PipelineCounters } from './pipeline-counters';
import { PipelineSender } from './pipeline-sender';
import { type HostedRun, RunFailures } from './run-failures';
import { RunOutside } from './run-outside';
import type { Slots } from './slots';
import type { RunRequest } from '../trigger';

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
  private readonly sender: PipelineSender;
  private readonly errorRoute: ErrorRoute;
  private readonly failures: RunFailures;
  private readonly maxDepth: number;
  private readonly runs = new InFlight<Run>();
  private requests = 0;
  private readonly onIdle: (() => void)[] = [];

  constructor(
    readonly dataflow: DataflowDefinition,
    readonly definition: PipelineDefinition,
    readonly compiled: CompiledPipeline,
    private readonly surroundings: RunnerSurroundings,
  ) {
    const { hub, settings, counters } = surroundings;
    secrets.addFromDataflow(dataflow);
    const { signal } = this.interruption;
    this.sender = new PipelineSender(dataflow, definition, hub, settings, signal);
    this.logger = new Logger(definition.name);

    const takesErrors = dataflow.pipelines.some(
      ({ errorPipelineRtId }) => errorPipelineRtId === this.sender.rtId,
    );
    this.maxDepth = settings.maxDepth + (takesErrors ? ERROR_BATCH_DEPTH : 0);
    this.errorRoute = new ErrorRoute(definition, hub, signal);
    this.failures = new RunFailures(definition, this.errorRoute, counters);
  }

  /** Runs that are under way or wait for their turn. */
  get unfinished(): number {
    return this.requests;
  }

  get outage(): string | undefined {
    return this.sender.outage ?? this.errorRoute.outage;
  }

  /** See `TriggerHost.run`. */
  async run(request: RunRequest): Promise<Json | undefined> {
    const input = this.documentOf(request);
    const slots = this.slotsFor(request);
    this.requests++;
    const turn = slots?.acquire();
    if (turn) await turn;

    const monitor = new RunMonitor(this.surroundings.counters, this.dataflow, this.definition, request);
    // Not assigned to a property: V8 puts such a function in the old generation, and the run's data would follow.
    const sendRejected = () => this.failures.routeRejected(hosted);
    const outside = new RunOutside(this.sender, request, monitor.traceParent, slots, sendRejected);
    const run = this.begin(request, outside, monitor);
    const hosted: HostedRun = { request, run, outside, monitor, routed: 0 };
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
      if (failure) {
        if (this.isInterruption(failure)) throw failure as Error;
        return await this.failures.fail(hosted, input, failure);
      }
      try {
        const routing = sendRejected();
        if (routing) await routing;
      } catch (error) {
        if (!request.hasNoSource || this.isInterruption(error)) throw error;
        // A record that no message can hold. The input is kept instead, so that the run can be replayed.
        failure = error;
        return await this.failures.fail(hosted, input, error);
      }
      monitor.count(run);
      return output;
    } catch (error) {
      failure ??= error;
      throw this.isInterruption(error) ? new HandBackError(messageOf(error)) : error;
    } finally {
      this.end(run);
      monitor.end(run, failure);
    }
  }

  async replay({ kind, value, messageId }: ReplayedDocument): Promise<void> {
    if (kind === 'run') {
      await this.run({ input: { text: value }, onFailure: 'error-route', key: messageId });
      return;
    }
    const batch = parseJson(value, Infinity) as JsonObject;
    const records = (batch.get('records') as JsonArray).items;
    await this.errorRoute.send(records, new RunOutside(this.sender, { input: batch, onFailure: 'source' }));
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
    if (!isText(input)) return input;
    const { counters } = this.surroundings;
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

  private slotsFor({ command, message }: RunRequest): Slots | undefined {
    const { events, commands } = this.surroundings.slots;
    if (command) return commands;
    // An event keeps its slot while it waits for a reply, so what that reply waits for must not need one.
    return message?.awaitedBy?.includes(this.sender.rtId) ? undefined : events;
  }

  private begin(request: RunRequest, outside: RunOutside, { observer }: RunMonitor): Run {
    const run = new Run({
      outside,
      observer,
      isDryRun: request.isDryRun,
      timeoutMs: this.surroundings.settings.runTimeoutSeconds * 1000,
    });
    if (request.recordCount !== undefined) run.records.admit(request, request.recordCount);
    request.rejected?.forEach((rejection) => run.records.reject(rejection));
    this.runs.add(run);
    if (!this.interruption.signal.aborted) request.onStart?.(run.id);
    return run;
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

/** No value of a document is a plain object. */
function isText(input: RunRequest['input']): input is Exclude<RunRequest['input'], Json> {
  return input?.constructor === Object;
}
