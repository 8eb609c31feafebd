import { EventHub, type PipelineAddress } from '@dataflow-host/event-hub';
import {
  type BeforeApplicationShutdown,
  Inject,
  Injectable,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { type DataflowDefinition, type DataflowId, dataflowKey } from '../definition/dataflow-definition';
import { DEFAULT_OUTAGE_TIMEOUT_SECONDS, HOST_SETTINGS, type HostSettings } from '../host-settings';
import { RunIndex } from '../monitoring/run-index';
import type { RunListener } from '../run/run-monitor';
import { DataflowSupervisor, type PipelineResult } from './dataflow-supervisor';
import { drain } from './drain';
import { Pauses } from './pauses';
import type { PipelineSupervisor } from './pipeline-supervisor';
import { type DataflowSnapshot, dataflowSnapshot } from './snapshot';

/** Deploys to a host from outside, and answers for the pipelines that cannot start. */
export interface HostController {
  readonly whyNotReady: string | undefined;
  /** For the console's findings. */
  readonly problems: readonly string[];
  /** Told before each send to a pipeline that does not run here. */
  onSendElsewhere(target: PipelineAddress): void;
}

/** Runs the DataFlows that are deployed to it, each under a supervisor of its own. */
@Injectable()
export class DataflowHost implements OnApplicationBootstrap, BeforeApplicationShutdown {
  readonly runIndex = new RunIndex();
  readonly pauses: Pauses;
  /** For the replica's part in its fleet, which begins with a deployment and ends before the hub closes. */
  onDeployed?: (dataflow: DataflowDefinition) => void;
  onStopped?: () => Promise<void>;
  /** Set before the first deployment. */
  controller?: HostController;
  private readonly supervisors = new Map<string, DataflowSupervisor>();
  private readonly runListeners: RunListener[] = [];
  private phase: 'starting' | 'running' | 'stopping' = 'starting';
  private stopped?: Promise<unknown>;

  constructor(
    private readonly hub: EventHub,
    @Inject(HOST_SETTINGS) private readonly settings: HostSettings,
  ) {
    this.pauses = new Pauses(hub.pauses, () => this.pipelines);
  }

  get dataflows(): readonly DataflowDefinition[] {
    return [...this.supervisors.values()]
      .map(({ definition }) => definition)
      .filter(({ pipelines }) => pipelines.length > 0);
  }

  /** Those that run here. */
  get pipelines(): PipelineSupervisor[] {
    return [...this.supervisors.values()].flatMap(({ pipelines }) => [...pipelines.values()]);
  }

  get isRunning(): boolean {
    return this.phase === 'running';
  }

  /** Why the host should get no traffic, or undefined if it is ready. Asks nobody. */
  get whyNotReady(): string | undefined {
    if (this.phase !== 'running') return `the host is ${this.phase}`;
    const { state, reason } = this.hub.transport.status;
    if (state !== 'connected' && !this.hub.outbox)
      return `waiting for the broker: ${reason ?? 'the connection is closed'}`;
    if (this.pauses.isLearning) return 'waiting to learn which pipelines are paused';
    for (const { definition, status } of this.pipelines) {
      const detail = status.reason ? `: ${status.reason}` : '';
      if (status.state === 'starting') return `the pipeline ${definition.name} is starting${detail}`;
      if (status.state === 'failed' && !this.controller)
        return `the pipeline ${definition.name} failed${detail}`;
    }
    return this.controller?.whyNotReady;
  }

  /**
   * Starts a DataFlow, or brings it up to date, and touches only the pipelines that changed. One that has
   * errors or cannot start goes on as it was, and holds up no other. Old runs end in the background.
   */
  async deploy(dataflow: DataflowDefinition): Promise<PipelineResult[]> {
    if (this.phase === 'stopping') throw new Error('The host is shutting down');
    const { hub, settings, runListeners, runIndex } = this;
    const onSendElsewhere = this.controller?.onSendElsewhere.bind(this.controller);
    const key = dataflowKey(dataflow);
    if (!this.supervisors.has(key))
      this.supervisors.set(
        key,
        new DataflowSupervisor(
          dataflow,
          { hub, settings, runListeners, runIndex, onSendElsewhere },
          this.pauses,
        ),
      );
    const results = this.supervisors.get(key)!.deploy(dataflow);
    return results.finally(() => this.isRunning && this.onDeployed?.(dataflow));
  }

  /** Stops the pipelines of a DataFlow. Its queues, state and set-aside messages stay. */
  async remove(id: DataflowId): Promise<PipelineResult[]> {
    const known = this.supervisors.get(dataflowKey(id))?.definition;
    return known ? this.deploy({ ...known, configurations: new Map(), pipelines: [] }) : [];
  }

  snapshot(): DataflowSnapshot[] {
    return [...this.supervisors.values()]
      .filter(({ definition, leaving }) => definition.pipelines.length + leaving.size > 0)
      .map(dataflowSnapshot);
  }

  /** Tells `listener` of every run from now on, until the returned function is called. */
  observeRuns(listener: RunListener): () => void {
    const { runListeners } = this;
    runListeners.push(listener);
    return () =>
      void (runListeners.includes(listener) && runListeners.splice(runListeners.indexOf(listener), 1));
  }

  /** With `once`. See `drain`. */
  drained(outageTimeoutSeconds = DEFAULT_OUTAGE_TIMEOUT_SECONDS): Promise<void> {
    return drain(this, this.hub, outageTimeoutSeconds);
  }

  onApplicationBootstrap(): void {
    if (this.phase === 'starting') this.phase = 'running';
  }

  /** The first part of a shutdown, after which the hub is still open. */
  async stopPipelines(): Promise<void> {
    this.phase = 'stopping';
    this.pauses.close();
    const deadline = performance.now() + this.settings.shutdownTimeoutSeconds * 1000;
    const stop = { kind: 'final', reason: 'The host is shutting down', deadline } as const;
    await (this.stopped ??= Promise.all(
      [...this.supervisors.values()].map((supervisor) => supervisor.stop(stop)),
    ));
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.stopPipelines();
    await this.onStopped?.();
    await this.hub.close();
  }
}
