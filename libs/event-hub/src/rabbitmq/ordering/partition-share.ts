import { ignore, pause } from '@dataflow-host/common';
import { CLASSIC, keepOpen, outlastDeadNode } from '@dataflow-host/masstransit';
import { partitionsOf } from '../wire/names';
import { LeasedWork } from './leased-work';
import type { OrderedPipeline } from './ordered-pipeline';
import { Partition } from './partition';

const COUNT_EVERY_MS = 500;

/**
 * Takes this replica's share of the partitions, and gives up what exceeds it. The replicas count each other as the
 * consumers of an empty queue. A wrong count only spreads the work unevenly, since each partition has its lease.
 */
export class PartitionShare {
  readonly partitions: readonly Partition[];
  private readonly claims = new Map<Partition, LeasedWork>();
  private readonly owned = new Set<Partition>();
  private readonly leaving = new Set<Promise<void>>();
  private readonly closed = new AbortController();
  private share = 0;

  constructor(
    private readonly pipeline: OrderedPipeline,
    count: number,
  ) {
    const { bus, routes } = pipeline;
    this.partitions = partitionsOf(routes.names, count).map((names) => new Partition(pipeline, names));
    const queue = `${routes.names.own}::replicas-of-${count}`;
    const { signal } = this.closed;
    const answerTo = <T>(request: Promise<T>) => outlastDeadNode(bus.receiving, queue, request);
    void keepOpen(signal, {
      open: () => bus.receiving.open(signal),
      serve: async (channel) => {
        const { raw } = channel;
        await answerTo(raw.assertQueue(queue, { durable: true, autoDelete: true, arguments: CLASSIC }));
        await answerTo(raw.consume(queue, (message) => message ?? void channel.close(), { noAck: true }));
        while (!signal.aborted) {
          const { consumerCount } = await answerTo(raw.checkQueue(queue));
          this.share = Math.ceil(count / Math.max(1, consumerCount));
          this.balance();
          await pause(COUNT_EVERY_MS, signal);
        }
      },
      onFailure: ignore,
    });
  }

  async close(): Promise<void> {
    this.closed.abort();
    for (const partition of this.claims.keys()) this.giveUp(partition);
    await Promise.all(this.leaving);
  }

  private balance(): void {
    if (this.closed.signal.aborted) return;
    for (const partition of [...this.owned].slice(this.share)) this.giveUp(partition);
    for (const partition of this.partitions) {
      if (this.owned.size < this.share) this.compete(partition);
      else if (!this.owned.has(partition)) this.giveUp(partition);
    }
  }

  private compete(partition: Partition): void {
    if (this.claims.has(partition)) return;
    const claim = new LeasedWork(this.pipeline, partition.names.name, async (held, stopped) => {
      if (stopped.aborted) return;
      if (this.owned.size >= this.share) return this.giveUp(partition);
      this.owned.add(partition);
      await partition.run(held, stopped);
      this.owned.delete(partition);
    });
    this.claims.set(partition, claim);
  }

  private giveUp(partition: Partition): void {
    const closed = this.claims.get(partition)?.close();
    this.claims.delete(partition);
    this.owned.delete(partition);
    if (!closed) return;
    this.leaving.add(closed);
    void closed.then(() => this.leaving.delete(closed));
  }
}
