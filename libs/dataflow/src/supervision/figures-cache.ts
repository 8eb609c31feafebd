import { setTimeout as sleep } from 'node:timers/promises';
import type { EventHub, QueueStatistics } from '@dataflow-host/event-hub';
import type { PipelineDefinition } from '../definition/dataflow-definition';
import type { DataflowHost } from './dataflow-host';

const FRESH_FOR_MS = 1000;
const LONGEST_WAIT_MS = 1000;
/** Older figures would hide that the broker has stopped answering. */
const VALID_FOR_MS = 10_000;

export type Figures = ReadonlyMap<PipelineDefinition, QueueStatistics>;

/** The broker's figures for all pipelines. Readers share one inquiry, and a silent broker holds none of them up for long. */
export class FiguresCache {
  private readonly known = new WeakMap<PipelineDefinition, { figures: QueueStatistics; at: number }>();
  /** Resolves when the latest inquiry has ended or has been waited for long enough. */
  private patience?: Promise<unknown>;
  private isAsking = false;
  private freshUntil = 0;

  constructor(
    private readonly host: DataflowHost,
    private readonly hub: EventHub,
  ) {}

  /** Leaves out the pipelines whose figures cannot be had. */
  async read(): Promise<Figures> {
    const { state } = this.hub.transport.status;
    if (state !== 'connected' && state !== 'blocked') return new Map();
    const pipelines = this.host.dataflows.flatMap(({ pipelines }) => pipelines);
    if (!this.isAsking && performance.now() >= this.freshUntil)
      this.patience = Promise.race([this.ask(pipelines), sleep(LONGEST_WAIT_MS, undefined, { ref: false })]);
    await this.patience;
    const oldest = performance.now() - VALID_FOR_MS;
    return new Map(
      pipelines.flatMap((pipeline) => {
        const entry = this.known.get(pipeline);
        return entry && entry.at > oldest ? [[pipeline, entry.figures]] : [];
      }),
    );
  }

  /** After a change that the next reader should see. */
  expire(): void {
    this.freshUntil = 0;
  }

  private async ask(pipelines: readonly PipelineDefinition[]): Promise<void> {
    this.isAsking = true;
    this.freshUntil = performance.now() + FRESH_FOR_MS;
    for (const pipeline of pipelines) {
      await this.hub.transport.statistics(pipeline.address).then(
        (figures) => this.known.set(pipeline, { figures, at: performance.now() }),
        () => this.known.delete(pipeline),
      );
    }
    this.isAsking = false;
  }
}
