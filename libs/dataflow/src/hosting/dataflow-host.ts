import { setTimeout as sleep } from 'node:timers/promises';
import { EventHub } from '@dataflow-host/event-hub';
import { messageOf } from '@dataflow-host/pipeline';
import {
  type BeforeApplicationShutdown,
  Inject,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { type DataflowDefinition, listens, type PipelineDefinition } from '../definition/dataflow-definition';
import { DataflowSource } from '../definition/dataflow-source';
import { HOST_SETTINGS, type HostSettings } from '../host-settings';
import { HostedPipeline } from './hosted-pipeline';
import { stopPipelines } from './stop-pipelines';

const SETTLE_POLL_MS = 50;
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

  get pipelines(): HostedPipeline[] {
    return [...this.hosted.values()];
  }

  /** Why the host should get no traffic, or undefined if it is ready. Asks nobody. */
  get whyNotReady(): string | undefined {
    if (this.phase !== 'running') return `the host is ${this.phase}`;
    const { state, reason } = this.hub.status;
    if (state !== 'connected') return `the broker connection is ${state}${reason ? `: ${reason}` : ''}`;
    for (const { definition, status } of this.hosted.values()) {
      if (status.state !== 'starting' && status.state !== 'failed') continue;
      return `the pipeline ${definition.name} ${status.state === 'failed' ? 'failed' : 'is starting'}${status.reason ? `: ${status.reason}` : ''}`;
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
        await this.apply(previous);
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

  /** With `once`: resolves when the sources are read and all that this caused here is done. */
  async drained(): Promise<void> {
    const sources = this.pipelines.flatMap(({ triggers }) =>
      triggers.map(async ({ source }) => source.drained),
    );
    const outcomes = await Promise.allSettled(sources);
    // A message on its way from the broker shows in no figure, so one quiet look is not enough.
    const looksNeeded = this.hub.status.kind === 'rabbitmq' ? 4 : 1;
    for (
      let quietLooks = 0, lastRuns = this.endedRuns();
      this.phase === 'running';
      await sleep(SETTLE_POLL_MS)
    ) {
      const isQuiet = (await this.isIdle()) && lastRuns === (lastRuns = this.endedRuns());
      quietLooks = isQuiet ? quietLooks + 1 : 0;
      if (quietLooks === looksNeeded) break;
    }
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.phase = 'stopping';
    this.stopWatching?.();
    const { shutdownTimeoutSeconds } = this.settings;
    const stopped = this.change(() => stopPipelines(this.pipelines)).catch((error) =>
      this.logger.error(messageOf(error)),
    );
    if (!(await endsWithin(stopped, shutdownTimeoutSeconds * 1000))) {
      this.logger.warn(
        `Runs are still under way after ${shutdownTimeoutSeconds} s; their messages stay at their sources`,
      );
      for (const pipeline of this.pipelines) pipeline.interrupt('The host is shutting down');
      await endsWithin(stopped, HAND_BACK_MS);
    }
    await this.hub.close();
  }

  private async apply(dataflows: readonly DataflowDefinition[]): Promise<void> {
    const wanted = dataflows.flatMap((dataflow) =>
      dataflow.pipelines.filter(({ compiled }) => compiled).map((definition) => ({ dataflow, definition })),
    );
    const wantedKeys = new Set(wanted.map(({ definition }) => keyOf(definition)));
    const removed = this.pipelines.filter(({ definition }) => !wantedKeys.has(keyOf(definition)));
    await stopPipelines(removed);
    for (const { definition } of removed) this.hosted.delete(keyOf(definition));

    this.current = dataflows;
    const kept = new Set(this.hosted.keys());
    for (const { dataflow, definition } of wanted) {
      if (!kept.has(keyOf(definition)))
        this.hosted.set(keyOf(definition), new HostedPipeline(dataflow, definition, this.hub, this.settings));
    }
    // Receivers first, so that the first message of a source finds them.
    for (const { dataflow, definition } of wanted.toSorted(
      (a, b) => +listens(b.definition) - +listens(a.definition),
    )) {
      const pipeline = this.hosted.get(keyOf(definition))!;
      await (kept.has(keyOf(definition)) ? pipeline.update(dataflow, definition) : pipeline.start());
    }
  }

  private async isIdle(): Promise<boolean> {
    if (this.whyNotReady || this.pipelines.some(({ unfinishedRuns }) => unfinishedRuns > 0)) return false;
    const figures = await Promise.all(
      this.pipelines.map(({ definition }) => this.hub.figures(definition.address)),
    ).catch(() => undefined);
    return figures?.every(({ backlog }) => backlog === 0) ?? false;
  }

  private endedRuns(): number {
    return this.pipelines.reduce((sum, { counters: { runs } }) => sum + runs.succeeded + runs.failed, 0);
  }

  private change(work: () => Promise<void>): Promise<void> {
    const done = this.changes.then(work);
    this.changes = done.catch(() => {});
    return done;
  }
}

function keyOf({ address }: PipelineDefinition): string {
  return `${address.tenantId.toLowerCase()} ${address.dataFlowRtId} ${address.pipelineRtId}`;
}

async function endsWithin(work: Promise<void>, milliseconds: number): Promise<boolean> {
  const timer = new AbortController();
  const hasEnded = await Promise.race([work.then(() => true), sleep(milliseconds, false, timer)]);
  timer.abort();
  return hasEnded;
}
