import { type Bus, inspectQueue, queueDestination } from '@dataflow-host/masstransit';
import type { QueueFigures } from '../event-hub';
import { shelvesOf } from './broker-set-aside.store';
import type { Names } from './names';

const MISSING_FOR_MS = 10_000;

export class QueueFiguresReader {
  /** Most error queues never exist, and the broker logs an error each time that one is asked for. */
  private readonly missingUntil = new Map<string, number>();

  constructor(private readonly bus: Bus) {}

  /** One check at a time, so that many pipelines cannot use up the connection's channels. */
  async read(names: Names): Promise<QueueFigures> {
    const events = await inspectQueue(this.bus.receiving, names.events);
    const backlog = (events?.messageCount ?? 0) + (await this.count(names.replay));
    let setAside = 0;
    for (const { queue } of shelvesOf(names)) setAside += await this.count(queue);
    return { consumers: events?.consumerCount ?? 0, backlog, setAside };
  }

  private async count(queue: string): Promise<number> {
    const justUsed = this.bus.publisher.hasRecentlySentTo(queueDestination(queue));
    if (!justUsed && performance.now() < (this.missingUntil.get(queue) ?? 0)) return 0;
    const found = await inspectQueue(this.bus.receiving, queue);
    this.missingUntil.set(queue, found ? 0 : performance.now() + MISSING_FOR_MS);
    return found?.messageCount ?? 0;
  }
}
