import { ignore, messageOf, within } from '@dataflow-host/common';
import { EventHub } from '@dataflow-host/event-hub';
import {
  type BeforeApplicationShutdown,
  Inject,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import {
  compiledAnew,
  type DataflowDefinition,
  listens,
  type PipelineDefinition,
} from '../definition/dataflow-definition';
import { DataflowSource } from '../definition/dataflow-source';
import { DEFAULT_OUTAGE_TIMEOUT_SECONDS, HOST_SETTINGS, type HostSettings } from '../host-settings';
import { drain } from './drain';
import { HostedPipeline } from './hosted-pipeline';
import { stopPipelines } from './stop-pipelines';

/** How long interrupted runs get to hand their messages back in good order. */
const HAND_BACK_MS = 1000;

/** Runs the DataFlows of a source, and follows its changes. */
@Injectable()
export class DataflowHost implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly logger = new Logger('Host');
  private readonly hosted = new Map<string, HostedPipeline>();
  private current: readonly DataflowDefinition[] = [];
  private phase: 'starting' | 'running' | 'stopping' = 'starting';
  /** Changes happen one after another. */
  private changes: Promise<unknown> = Promise.resolve();
  private stopWatching?: () => void;

  constructor(
    private readonly source: DataflowSource,
    private readonly hub: EventHub,
    @Inject(HOST_SETTINGS) private readonly settings: HostSettings,
  ) {}

  get dataflows(): readonly DataflowDefinition[] {
    return this.current;
  }

  /** In the order of their first appearance. */
  get pipelines(): HostedPipeline[] {
    return [...this.hosted.values()];
  }

  get isRunning(): boolean {
    return this.phase === 'running';
  }

  /** Why the host should get no traffic, or undefined if it is ready. Asks nobody. */
  get whyNotReady(): string | undefined {
    if (this.phase !== 'running') return `the host is ${this.phase}`;
    const { state, reason } = this.hub.status;
    if (state !== 'connected') return `waiting for the broker: ${reason ?? 'the connection is closed'}`;
    for (const { definition, status } of this.hosted.values()) {
      const detail = status.reason ? `: ${status.reason}` : '';
      if (status.state === 'starting') return `the pipeline ${definition.name} is starting${detail}`;
      if (status.state === 'failed') return `the pipeline ${definition.name} failed${detail}`;
    }
    return undefined;
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.change(async () => this.apply(await this.source.load()));
    if (this.phase === 'stopping') return;
    this.phase = 'running';
    this.stopWatching = this.source.watch(() => void this.reload());
  }

  /** Swaps the pipelines that changed. If the source does not load, all stays as it is. */
  reload(): Promise<void> {
    return this.change(async () => {
      if (this.phase !== 'running') return;
      let dataflows: readonly DataflowDefinition[];
      try {
        dataflows = await this.source.load();
      } catch (error) {
        return this.logger.error(
          `Not reloaded; the pipelines keep running as they were.\n${messageOf(error)}`,
        );
      }
      const previous = this.current;
      await this.apply(dataflows).catch(async (error) => {
        this.logger.error(`Not reloaded; going back to the previous pipelines. ${messageOf(error)}`);
        // The nodes that were replaced meanwhile have closed their connections for good.
        await this.apply(previous.map(compiledAnew));
      });
    }).catch((error) => this.logger.error(messageOf(error)));
  }

  /** Pauses or resumes a pipeline in this replica. */
  setPaused(pipeline: HostedPipeline, isPaused: boolean): Promise<void> {
    return this.change(async () => {
      if (this.phase === 'running' && this.pipelines.includes(pipeline))
        await (isPaused ? pipeline.pause() : pipeline.start());
    });
  }

  /** With `once`. See `drain`. */
  drained(outageTimeoutSeconds = DEFAULT_OUTAGE_TIMEOUT_SECONDS): Promise<void> {
    return drain(this, this.hub, outageTimeoutSeconds);
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.phase = 'stopping';
    this.stopWatching?.();
    const { shutdownTimeoutSeconds } = this.settings;
    const stopped = this.change(() => stopPipelines(this.pipelines)).catch((error) =>
      this.logger.error(messageOf(error)),
    );
    const hasStopped = stopped.then(() => true);
    if (!(await within(shutdownTimeoutSeconds * 1000, hasStopped))) {
      this.logger.warn(
        `Runs are still under way after ${shutdownTimeoutSeconds} s; their messages stay at their sources`,
      );
      for (const pipeline of this.pipelines) pipeline.interrupt('The host is shutting down');
      await within(HAND_BACK_MS, stopped);
    }
    await this.hub.close();
  }

  private async apply(dataflows: readonly DataflowDefinition[]): Promise<void> {
    const wanted = new Map(
      dataflows
        .flatMap((dataflow) => dataflow.pipelines.map((definition) => ({ dataflow, definition })))
        .filter(({ definition }) => definition.compiled)
        .map((entry) => [keyOf(entry.definition), entry]),
    );
    const kept = new Set(this.hosted.keys());
    const successorOf = ({ definition }: HostedPipeline) => wanted.get(keyOf(definition))?.definition;
    const removed = this.pipelines.filter((pipeline) => !successorOf(pipeline));

    // Ports and routes are given up before any is claimed, so that they can move between pipelines.
    const changing = this.pipelines.filter(
      (pipeline) => removed.includes(pipeline) || !pipeline.keepsTriggersFor(successorOf(pipeline)!),
    );
    await Promise.all(changing.map((pipeline) => pipeline.windDown()));

    this.current = dataflows;
    for (const [key, { dataflow, definition }] of wanted) {
      if (!kept.has(key))
        this.hosted.set(key, new HostedPipeline(dataflow, definition, this.hub, this.settings));
    }
    // Receivers first, so that the first message of a source finds them.
    const inStartOrder = [...wanted].sort(([, a], [, b]) => +listens(b.definition) - +listens(a.definition));
    for (const [key, { dataflow, definition }] of inStartOrder) {
      const pipeline = this.hosted.get(key)!;
      await (kept.has(key) ? pipeline.update(dataflow, definition) : pipeline.start());
    }

    if (removed.length === 0) return;

    // The last runs of the old nodes may still send to a pipeline that goes.
    await Promise.all(this.pipelines.map((pipeline) => pipeline.earlierVersionsDone()));
    await stopPipelines(removed);
    for (const { definition } of removed) this.hosted.delete(keyOf(definition));
  }

  private change(work: () => Promise<void>): Promise<void> {
    const done = this.changes.then(work);
    this.changes = done.catch(ignore);
    return done;
  }
}

function keyOf({ address }: PipelineDefinition): string {
  return `${address.tenantId.toLowerCase()} ${address.dataFlowRtId} ${address.pipelineRtId}`;
}
