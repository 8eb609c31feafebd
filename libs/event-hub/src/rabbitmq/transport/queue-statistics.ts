import { type Bus, delayQueueOf, inspectQueue } from '@dataflow-host/masstransit';
import type { EventPolicy, QueueStatistics } from '../../contract/transport';
import { deadLetterQueuesOf } from '../set-aside/broker-set-aside.store';
import { type Names, partitionsOf } from '../wire/names';

const MISSING = { messageCount: 0, consumerCount: 0 };
const MISSING_FOR_MS = 10_000;
/** With hundreds of pipelines there are thousands of such queues, so each is asked for more rarely. */
const MISSING_FOR_MS_PER_QUEUE = 100;

export class QueueStatisticsReader {
  /** Many queues never exist, and the broker logs an error each time that one is asked for. */
  private readonly missingUntil = new Map<string, number>();
  private readonly consumedHere = new Set<string>();

  constructor(private readonly bus: Bus) {}

  /** From now on the queue is asked for each time, since this process makes it. */
  noteConsumer(queue: string): void {
    this.consumedHere.add(queue);
  }

  /** One check at a time, so that many pipelines cannot use up the connection's channels. */
  async read(
    names: Names,
    { redelivery, ordering }: EventPolicy = {},
  ): Promise<Omit<QueueStatistics, 'heldBack'>> {
    const events = await this.inspect(names.events);
    const partitions = partitionsOf(names, ordering?.partitions ?? 0)
      .flatMap(({ queue, waitingQueue }) => [queue, waitingQueue])
      .filter((queue) => queue !== names.events);
    const delays = ordering
      ? []
      : [...new Set(redelivery)].map((delayMs) => delayQueueOf(names.events, delayMs));
    return {
      consumers: events.consumerCount,
      backlog: events.messageCount + (await this.depthOf([names.replay, ...partitions])),
      setAside: await this.depthOf(deadLetterQueuesOf(names).map(({ queue }) => queue)),
      redelivering: await this.depthOf(delays),
    };
  }

  private async depthOf(queues: readonly string[]): Promise<number> {
    let depth = 0;
    for (const queue of queues) depth += (await this.inspect(queue)).messageCount;
    return depth;
  }

  private async inspect(queue: string): Promise<typeof MISSING> {
    const isInUse = this.consumedHere.has(queue) || this.bus.publisher.hasRecentlySentTo(queue);
    if (!isInUse && performance.now() < (this.missingUntil.get(queue) ?? 0)) return MISSING;
    const found = await inspectQueue(this.bus.receiving, queue);
    // At random, so that they do not all fall due together.
    const spreadMs = this.missingUntil.size * MISSING_FOR_MS_PER_QUEUE * (0.5 + Math.random());
    if (found) this.missingUntil.delete(queue);
    else this.missingUntil.set(queue, performance.now() + Math.max(MISSING_FOR_MS, spreadMs));
    return found ?? MISSING;
  }
}
