import { forEachAtMost, within } from '@dataflow-host/common';
import { pipelineKey, type QueueStatistics, type Transport } from '@dataflow-host/event-hub';
import type { PipelineDefinition } from '../definition/dataflow-definition';
import { eventPolicyOf } from '../definition/event-policy';

const FRESH_FOR_MS = 1000;
/** Beyond so many pipelines, only some are asked for each second. That bounds the cost, and their counts are older. */
const FEW_PIPELINES = 25;
const PIPELINES_PER_SECOND = 10;
const ASKED_AT_ONCE = 8;
/** To go on showing figures after this would hide that the broker has stopped answering. */
const LONGEST_SILENCE_MS = 10_000;

/** The latest counts of the pipelines' queues. Readers share one inquiry, and a silent broker holds none up for long. */
export class StatisticsCache {
  private known = new Map<string, { readonly statistics: QueueStatistics; readonly at: number }>();
  private readonly expired = new Set<string>();
  private inquiry?: Promise<void>;
  private askedAt = -Infinity;
  private answeredAt = 0;

  constructor(private readonly transport: Transport) {}

  /**
   * By pipeline key. Leaves out the pipelines whose counts cannot be had.
   * @param firstWaitMs How long to wait while some pipelines have no counts yet, if a second is not enough.
   */
  async read(
    pipelines: readonly PipelineDefinition[],
    firstWaitMs = 0,
  ): Promise<Map<string, QueueStatistics>> {
    const { state } = this.transport.status;
    if (state !== 'connected' && state !== 'blocked') return new Map();
    if (this.expired.size > 0 || performance.now() - this.askedAt >= FRESH_FOR_MS)
      this.inquiry ??= this.ask(pipelines).finally(() => (this.inquiry = undefined));
    if (this.inquiry) {
      const isComplete = pipelines.every(({ address }) => this.known.has(pipelineKey(address)));
      const waitMs = this.askedAt + FRESH_FOR_MS - performance.now();
      await within(Math.max(waitMs, isComplete ? 0 : firstWaitMs), this.inquiry);
    }
    if (this.inquiry && performance.now() - this.answeredAt > LONGEST_SILENCE_MS) return new Map();
    return new Map([...this.known].map(([key, { statistics }]) => [key, statistics]));
  }

  /** After a change that the next reader should see. */
  expire({ address }: PipelineDefinition): void {
    this.expired.add(pipelineKey(address));
  }

  /** Asks for all that have no counts yet, and for the oldest of the others. */
  private async ask(pipelines: readonly PipelineDefinition[]): Promise<void> {
    const now = performance.now();
    const allowance =
      pipelines.length > FEW_PIPELINES ? ((now - this.askedAt) / 1000) * PIPELINES_PER_SECOND : Infinity;
    this.askedAt = this.answeredAt = now;
    const keys = new Set(pipelines.map(({ address }) => pipelineKey(address)));
    this.known = new Map([...this.known].filter(([key]) => keys.has(key)));
    const due = pipelines
      .map((pipeline) => {
        const key = pipelineKey(pipeline.address);
        return { pipeline, key, at: this.expired.has(key) ? 0 : (this.known.get(key)?.at ?? 0) };
      })
      .sort((a, b) => a.at - b.at)
      .filter(({ at }, position) => at === 0 || position < allowance);
    this.expired.clear();
    await forEachAtMost(ASKED_AT_ONCE, due, async ({ pipeline, key }) => {
      await this.transport.statistics(pipeline.address, eventPolicyOf(pipeline)).then(
        (statistics) => this.known.set(key, { statistics, at: performance.now() }),
        () => this.known.delete(key),
      );
      this.answeredAt = performance.now();
    });
  }
}
