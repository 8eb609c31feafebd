import { messageOf } from '@dataflow-host/common';
import type { EventHub, Subscription } from '@dataflow-host/event-hub';
import { type CompiledPipeline, type NodeInfo } from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import type { DataflowDefinition, PipelineDefinition } from '../definition/dataflow-definition';
import type { HostSettings } from '../host-settings';
import { PipelineCounters } from '../run/pipeline-counters';
import { PipelineRunner, type RunnerSurroundings } from '../run/pipeline-runner';
import { Slots } from '../run/slots';
import type { RunningSource, Source, TriggerHost } from '../trigger';

export interface PipelineStatus {
  /** `outage`: a source or a destination is down and is tried again. `paused`: someone asked for it. */
  readonly state: 'starting' | 'running' | 'standing-by' | 'outage' | 'paused' | 'failed';
  readonly reason?: string;
}

export interface StartedTrigger {
  readonly node: NodeInfo;
  readonly source: RunningSource;
}

/** A pipeline that runs here: its triggers, and the runner that they feed. */
export class HostedPipeline {
  readonly counters = new PipelineCounters();
  private surroundings: RunnerSurroundings;
  private runner: PipelineRunner;
  /** Earlier versions whose last runs are still under way. */
  private readonly retiring = new Set<PipelineRunner>();
  private started: StartedTrigger[] = [];
  private isWindingDown = false;
  private replays?: Subscription;
  private standstill?: PipelineStatus = { state: 'starting' };

  constructor(
    dataflow: DataflowDefinition,
    definition: PipelineDefinition,
    private readonly hub: EventHub,
    private readonly settings: HostSettings,
  ) {
    this.surroundings = this.surroundingsFor(definition);
    this.runner = new PipelineRunner(dataflow, definition, definition.compiled!, this.surroundings);
  }

  get dataflow(): DataflowDefinition {
    return this.runner.dataflow;
  }

  get definition(): PipelineDefinition {
    return this.runner.definition;
  }

  /** Holds the live counts of the nodes, which `definition.compiled` may not after a reload. */
  get compiled(): CompiledPipeline {
    return this.runner.compiled;
  }

  get triggers(): readonly StartedTrigger[] {
    return this.started;
  }

  get unfinishedRuns(): number {
    return this.runners.reduce((sum, { unfinished }) => sum + unfinished, 0);
  }

  get status(): PipelineStatus {
    if (this.standstill) return this.standstill;
    const sourceIn = (state: string): RunningSource | undefined =>
      this.started.find(({ source }) => source.state === state)?.source;
    const starting = sourceIn('starting');
    if (starting) return { state: 'starting', reason: starting.reason };
    const down = this.compiled.allNodes.find(({ outage }) => outage !== undefined);
    if (down) return { state: 'outage', reason: `${down.label}: ${down.outage}` };
    const { outage } = this.runner;
    if (outage) return { state: 'outage', reason: outage };
    const standby = sourceIn('standing-by');
    return standby ? { state: 'standing-by', reason: standby.reason } : { state: 'running' };
  }

  /** Starts the triggers. If one cannot start, none runs and the pipeline has failed. */
  async start(): Promise<void> {
    if (!this.standstill) return;
    const { triggerTypes } = this.settings;
    try {
      for (const { node, source } of this.compiled.triggers) {
        if (triggerTypes && !triggerTypes.includes(node.type)) continue;
        this.started.push({ node, source: await (source as Source)(this.triggerHost(node)) });
      }
      this.replays = this.hub.onReplay(this.definition.address, (document) => this.runner.replay(document));
      this.standstill = undefined;
    } catch (error) {
      await this.stopTriggers({ state: 'failed', reason: messageOf(error) });
      throw new Error(`The pipeline ${this.definition.name} cannot start: ${messageOf(error)}`, {
        cause: error,
      });
    }
  }

  /** Messages wait at their sources until `start` is called again. */
  pause(): Promise<void> {
    return this.stopTriggers({ state: 'paused' });
  }

  keepsTriggersFor(definition: PipelineDefinition): boolean {
    return this.definition.fingerprints.triggers === definition.fingerprints.triggers;
  }

  /** Resolves when no earlier version has a run under way. */
  async earlierVersionsDone(): Promise<void> {
    await Promise.all([...this.retiring].map((runner) => runner.idle()));
  }

  /** Goes on with a new definition. Unchanged triggers keep running, so that not even a request is refused. */
  async update(dataflow: DataflowDefinition, definition: PipelineDefinition): Promise<void> {
    const previous = this.runner;
    const before = previous.definition.fingerprints;
    const keepsTriggers = this.keepsTriggersFor(definition) && !this.isWindingDown;
    const keepsNodes = keepsTriggers && before.transformations === definition.fingerprints.transformations;
    const isPaused = this.standstill?.state === 'paused';
    if (!keepsTriggers) {
      await this.stopTriggers({ state: isPaused ? 'paused' : 'starting' });
      this.surroundings = this.surroundingsFor(definition);
    }
    let compiled = definition.compiled!;
    if (keepsNodes) compiled = previous.compiled;
    else if (keepsTriggers) compiled = compiled.withTriggersOf(previous.compiled);
    this.runner = new PipelineRunner(dataflow, definition, compiled, this.surroundings);
    this.retire(previous, compiled);
    if (!isPaused) await this.start();
    if (!keepsNodes) new Logger(definition.name).log('Reloaded');
  }

  /** The first step of a stop: stops all that no run of this host can be waiting for. */
  async windDown(): Promise<void> {
    const { started } = this;
    this.isWindingDown = true;
    this.started = started.filter(({ source }) => source.windDown !== undefined);
    await Promise.all([
      this.replays?.close(),
      ...started.map(({ source }) => source.windDown?.() ?? source.close()),
    ]);
  }

  async stop(): Promise<void> {
    await this.pause();
    await Promise.all([this.runner.idle(), this.earlierVersionsDone()]);
    await this.compiled.close();
  }

  interrupt(reason: string): void {
    for (const runner of this.runners) runner.interrupt(reason);
  }

  private get runners(): PipelineRunner[] {
    return [this.runner, ...this.retiring];
  }

  private async stopTriggers(status: PipelineStatus): Promise<void> {
    this.standstill = status;
    this.isWindingDown = false;
    await Promise.all([this.replays?.close(), ...this.started.splice(0).map(({ source }) => source.close())]);
  }

  private retire(runner: PipelineRunner, successor: CompiledPipeline): void {
    this.retiring.add(runner);
    // Earlier versions may share nodes with this one.
    void this.earlierVersionsDone()
      .then(() => runner.compiled.close(successor))
      .catch((error) =>
        new Logger(this.definition.name).warn(`Could not close the previous version: ${messageOf(error)}`),
      )
      .finally(() => this.retiring.delete(runner));
  }

  private surroundingsFor({
    concurrency = this.settings.concurrency,
  }: PipelineDefinition): RunnerSurroundings {
    const { hub, settings, counters } = this;
    return {
      hub,
      settings,
      counters,
      slots: { events: new Slots(concurrency), commands: new Slots(concurrency) },
    };
  }

  private triggerHost(node: NodeInfo): TriggerHost {
    const { hub, settings } = this;
    const { address, schedules, concurrency = settings.concurrency } = this.definition;
    // By type and rank, so that what a trigger remembers survives the addition of another kind of trigger.
    const rank = this.compiled.triggers
      .filter((other) => other.node.type === node.type)
      .findIndex((other) => other.node === node);
    const name = `${node.type.split('@')[0]!.toLowerCase()}-${rank + 1}`;
    return {
      address,
      hub,
      concurrency,
      schedules,
      isSoleOfItsType: this.dataflow.pipelines.every(
        (other) =>
          other === this.definition ||
          other.placement === 'disabled' ||
          other.triggerTypes?.includes(node.type) === false,
      ),
      isOnce: settings.once,
      run: (request) => this.runner.run(request),
      exclusively: (work) => hub.lease(address, name, (held) => work(held, hub.state(address, name))),
    };
  }
}
