import { ignore, messageOf, within } from '@dataflow-host/common';
import type { CompiledPipeline } from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import type { DataflowDefinition, PipelineDefinition } from '../definition/dataflow-definition';
import type { Stop } from '../run/active-runs';
import { Admission } from '../run/admission';
import type { HostedRun } from '../run/hosted-run';
import { PipelineCounters } from '../run/pipeline-counters';
import { PipelineRunner } from '../run/pipeline-runner';
import type { HostServices, RunnerServices } from '../run/services';
import type { Source } from '../trigger';
import { hurryUntil } from './hurry-until';
import { Intake, type StartedTrigger } from './intake';

/** How long new triggers wait for the old ones to settle their work, before they start beside them. */
const HANDOVER_MS = 1000;

/** See "A pipeline's states" in docs/architecture.md. */
export type PipelineState = 'starting' | 'running' | 'paused' | 'failed' | 'stopping';

export interface PipelineStatus {
  /** A running pipeline is in an `outage` while a source or a destination is down and is tried again. */
  readonly state: PipelineState | 'standing-by' | 'outage';
  readonly reason?: string;
}

/** Owns the life of one pipeline in this process: its state, its triggers and its versions. */
export class PipelineSupervisor {
  readonly counters = new PipelineCounters();
  private state: PipelineState = 'starting';
  /** Nothing starts before the store has said whether the pipeline is paused. */
  isPauseKnown = false;
  private failure?: string;
  private services: RunnerServices;
  /** The newest version. */
  private runner: PipelineRunner;
  /** That one, and the earlier ones that still have runs. */
  readonly runners = new Set<PipelineRunner>();
  private intake?: Intake;
  private earlierTriggersClosed: Promise<void> = Promise.resolve();
  /** Resolves when the versions that reloads have replaced are done, at their deadline at the latest. */
  earlierVersionsEnded: Promise<void> = Promise.resolve();

  constructor(
    dataflow: DataflowDefinition,
    definition: PipelineDefinition,
    private readonly host: HostServices,
  ) {
    this.services = this.servicesFor(definition);
    this.runner = new PipelineRunner(dataflow, definition, definition.compile!(), this.services);
    this.runners.add(this.runner);
  }

  get dataflow(): DataflowDefinition {
    return this.runner.dataflow;
  }

  get definition(): PipelineDefinition {
    return this.runner.definition;
  }

  /** The nodes that run, with their counts. */
  get compiled(): CompiledPipeline {
    return this.runner.compiled;
  }

  get triggers(): readonly StartedTrigger[] {
    return this.intake?.triggers ?? [];
  }

  get servesOnlyCallers(): boolean {
    return this.compiled.triggers.every(({ source }) => (source as Source).turnAway);
  }

  get unfinishedRuns(): number {
    return [...this.runners].reduce((sum, { runs }) => sum + runs.count, 0);
  }

  /** Those that have begun, oldest first. */
  get activeRuns(): HostedRun[] {
    return [...this.runners].flatMap(({ runs }) => [...runs.started]);
  }

  get status(): PipelineStatus {
    const { state } = this;
    if (state !== 'running') return { state, reason: state === 'failed' ? this.failure : undefined };
    const sourceIn = (state: string) => this.triggers.find(({ source }) => source.state === state)?.source;
    const starting = sourceIn('starting');
    if (starting) return { state: 'starting', reason: starting.reason };
    for (const { compiled, outage } of this.runners) {
      const down = compiled.allNodes.find((node) => node.outage !== undefined);
      if (down || outage) return { state: 'outage', reason: down ? `${down.label}: ${down.outage}` : outage };
    }
    const standby = sourceIn('standing-by');
    return standby ? { state: 'standing-by', reason: standby.reason } : { state };
  }

  /** Starts the triggers, unless they run or may not. If one cannot start, the pipeline has failed. */
  async start(): Promise<void> {
    if (this.state === 'failed') this.state = 'starting';
    if (this.state === 'starting' && this.runners.size > 1)
      await within(HANDOVER_MS, this.earlierTriggersClosed);
    if (this.state === 'paused' || !this.isPauseKnown)
      for (const { source } of this.compiled.triggers) (source as Source).turnAway?.();
    if (this.state !== 'starting' || this.intake || !this.isPauseKnown) return;
    const intake = (this.intake = new Intake(this.runner, this.services));
    try {
      await intake.start();
      if (this.intake === intake && this.state === 'starting') this.state = 'running';
    } catch (error) {
      if (this.intake !== intake || this.state !== 'starting') return;
      this.state = 'failed';
      this.failure = messageOf(error);
      this.replace(this.dataflow, this.definition, this.compiled, this.stopOf('restart', 'could not start'));
      throw error;
    }
  }

  /** A pause ends the intake and returns. Messages wait at their sources, and runs that are under way go on. */
  async setPaused(isPaused: boolean): Promise<void> {
    this.isPauseKnown = true;
    if (isPaused === (this.state === 'paused') || this.state === 'stopping') return;
    new Logger(this.definition.name).log(isPaused ? 'Paused' : 'Resumed');
    this.state = isPaused ? 'paused' : 'starting';
    if (isPaused)
      return this.replace(this.dataflow, this.definition, this.compiled, this.stopOf('pause', 'is paused'));
    // The old trigger may hold the port until its last run has ended.
    await this.start().catch(() => this.earlierTriggersClosed.then(() => this.start()));
  }

  /**
   * Goes on with a new definition, and tells whether that changed anything. Unchanged triggers keep running,
   * so that not even a request is refused. Changed ones are closed, and `start` starts the new ones.
   */
  update(dataflow: DataflowDefinition, definition: PipelineDefinition): boolean {
    const [before, after] = [this.definition.fingerprints, definition.fingerprints];
    if (before.triggers !== after.triggers) {
      if (this.state === 'running') this.state = 'starting';
      this.services = this.servicesFor(definition, this.services.admission);
      this.replace(dataflow, definition, definition.compile!(), this.stopOf('restart', 'is being reloaded'));
    } else if (before.transformations !== after.transformations) {
      const compiled = definition.compile!().withTriggersOf(this.compiled);
      this.replace(dataflow, definition, compiled, this.stopOf('swap', 'is being reloaded'));
    } else {
      this.replace(dataflow, definition, this.compiled);
      return false;
    }
    return true;
  }

  /** The first step of the final stop: closes all that no run of this host can be waiting for. */
  async windDown(): Promise<void> {
    this.state = 'stopping';
    await this.intake?.windDown();
  }

  /** The second step. Neither has a deadline of its own: see `stopPipelines`. */
  async close(): Promise<void> {
    await Promise.all([this.intake?.close(), this.earlierTriggersClosed]);
    await Promise.all([...this.runners].map((runner) => this.release(runner)));
  }

  /** Interrupts those runs that `stop` no longer waits for. */
  hurry(stop: Stop, runners: Iterable<PipelineRunner> = this.runners): void {
    for (const { runs, outage, successor } of runners)
      runs.hurry(stop, outage !== undefined, stop.kind === 'swap' && successor ? 'restart' : 'hand-back');
  }

  /** Makes a new version, and ends the earlier ones in the background. Without `stop`, they take their time. */
  private replace(
    dataflow: DataflowDefinition,
    definition: PipelineDefinition,
    compiled: CompiledPipeline,
    stop?: Stop,
  ): void {
    const { runner: previous, intake } = this;
    const earlier = [...this.runners];
    this.runner = new PipelineRunner(dataflow, definition, compiled, this.services);
    this.runners.add(this.runner);
    const keepsIntake = !stop || stop.kind === 'swap';
    if (!keepsIntake) this.intake = undefined;
    else if (intake) intake.runner = previous.successor = this.runner;

    const closed = keepsIntake ? undefined : intake?.close();
    if (closed) this.earlierTriggersClosed = Promise.all([this.earlierTriggersClosed, closed]).then(ignore);
    const released = Promise.resolve(closed).then(() => this.release(previous));
    if (!stop) return;
    const ended = Promise.all([released, ...earlier.map(({ runs }) => runs.idle())]);
    const hurried = hurryUntil(ended, stop, () => this.hurry(stop, earlier));
    if (stop.kind !== 'pause')
      this.earlierVersionsEnded = Promise.all([this.earlierVersionsEnded, hurried]).then(ignore);
  }

  /** After a version's last run, closes those of its nodes that no other version has. */
  private async release(runner: PipelineRunner): Promise<void> {
    await runner.runs.idle();
    if (!this.runners.delete(runner)) return;
    // No run is left to find out that a destination is back.
    if (!this.intake && this.unfinishedRuns === 0)
      for (const node of runner.compiled.allNodes) node.outage = undefined;
    await runner.compiled
      .close([...this.runners].map(({ compiled }) => compiled))
      .catch((error) => new Logger(this.definition.name).warn(`A node did not close: ${messageOf(error)}`));
  }

  private stopOf(kind: Stop['kind'], why: string): Stop {
    const timeoutMs = kind === 'pause' ? Infinity : this.host.settings.shutdownTimeoutSeconds * 1000;
    const reason = `The pipeline ${this.definition.name} ${why}`;
    return { kind, reason, deadline: performance.now() + timeoutMs };
  }

  private servicesFor(definition: PipelineDefinition, earlier?: Admission): RunnerServices {
    const { address, concurrency = this.host.settings.concurrency } = definition;
    const admission =
      earlier?.concurrency === concurrency ? earlier : new Admission(address.pipelineRtId, concurrency);
    return { ...this.host, counters: this.counters, admission };
  }
}
