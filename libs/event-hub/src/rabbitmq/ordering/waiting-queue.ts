import { crc32 } from 'node:zlib';
import { ignore, pause } from '@dataflow-host/common';
import {
  type Bus,
  copyOf,
  deliveryCount,
  type Destination,
  isNearDeliveryLimit,
  type OpenChannel,
  queueDestination,
  redeliveriesOf,
  REDELIVERY_COUNT,
} from '@dataflow-host/masstransit';
import type { ConsumeMessage, Message } from 'amqplib';
import { KEY_HEADER, keyInHeader } from './order-keys';

export interface WaitingState {
  readonly key: string | undefined;
  readonly position: number;
  readonly dueAt: number;
  readonly redeliveries: number;
}

/** All that stays in memory of a stored event. */
interface Entry {
  /** The delivery of its newest copy. None while that is on its way here. */
  tag?: number;
  deliveredAt: number;
  redeliveries: number;
  /** Resolves when the latest copy is confirmed. */
  written?: Promise<unknown>;
  /** Resolves when that copy has also been delivered here. */
  replaced?: Promise<boolean>;
  onDelivery?: (message: ConsumeMessage | undefined) => void;
}

const POSITION_HEADER = 'DataFlow-Position';
const DUE_HEADER = 'DataFlow-Due';
/** Below AMQP's largest prefetch. A quorum queue takes "no limit" for 2,000, so more events need more consumers. */
const PER_CONSUMER = 50_000;

/**
 * The stored events of a partition. Its owner holds them all unacknowledged, but keeps no bodies. To get one body it
 * requeues that message, which the broker delivers again at once. So any event can be reached in one round trip, and
 * if the owner dies, the next one gets them all.
 */
export class WaitingQueue {
  private readonly entries = new Map<number, Entry>();
  private readonly to: Destination;
  private consumers = 0;
  private deliveries = 0;
  private isLoading = true;

  /** @param onFound Gets the events that an earlier owner stored. Of several copies, a later one is further on. */
  constructor(
    private readonly bus: Bus,
    private readonly channel: OpenChannel,
    private readonly queue: string,
    private readonly onFound: (state: WaitingState) => void,
  ) {
    this.to = queueDestination(queue);
    void channel.ended.then(() => this.entries.forEach((entry) => entry.onDelivery?.(undefined)));
  }

  /** Resolves when all that the queue holds has been found. */
  async load(): Promise<void> {
    const { raw } = this.channel;
    const { messageCount } = await raw.checkQueue(this.queue);
    await raw.prefetch(PER_CONSUMER);
    await this.addConsumer();
    for (let quietLooks = 0; this.deliveries < messageCount && quietLooks < 100;) {
      const before = this.deliveries;
      await pause(20);
      // Someone may have purged the queue.
      const isQuiet = (await raw.checkQueue(this.queue)).messageCount === 0 && this.deliveries === before;
      quietLooks = isQuiet ? quietLooks + 1 : 0;
    }
    this.isLoading = false;
  }

  /** Stores an event, or replaces its copy. Gives false if the channel has ended. */
  write(message: Message, { key, position, dueAt, redeliveries }: WaitingState): Promise<boolean> {
    const entry = this.entries.get(position) ?? { deliveredAt: 0, redeliveries };
    this.entries.set(position, entry);
    const copy = copyOf(message, {
      [KEY_HEADER]: key,
      [POSITION_HEADER]: String(position),
      [DUE_HEADER]: String(dueAt),
      [REDELIVERY_COUNT]: redeliveries,
    });
    const written = this.bus.publisher.send(this.to, copy, this.channel).catch(async (error: Error) => {
      await this.channel.close(error);
      return false;
    });
    const before = entry.tag;
    const isCurrent = this.until(
      entry,
      (tag) => tag !== undefined && tag !== before && entry.redeliveries >= redeliveries,
    );
    entry.written = written;
    return (entry.replaced = Promise.all([written, isCurrent]).then(
      ([isWritten]) => isWritten && !this.channel.aborted,
    ));
  }

  /** Gives undefined if the channel has ended. */
  read(position: number): Promise<ConsumeMessage | undefined> {
    const entry = this.entries.get(position)!;
    const delivered = this.nextDelivery(entry);
    this.requeue(entry);
    return delivered;
  }

  async remove(position: number): Promise<void> {
    const entry = this.entries.get(position)!;
    await entry.replaced;
    await this.until(entry, (tag) => tag !== undefined);
    this.entries.delete(position);
    this.settle('ack', entry.tag);
  }

  /** The broker's consumer timeout starts again with each delivery. */
  renewOlderThan(ms: number): void {
    const oldest = performance.now() - ms;
    let budget = 2000;
    for (const entry of this.entries.values()) {
      if (entry.tag === undefined || entry.deliveredAt > oldest) continue;
      this.requeue(entry);
      if (--budget === 0) return;
    }
  }

  private readonly take = (message: ConsumeMessage | null): void => {
    if (!message) return void this.channel.close(new Error('the broker cancelled the consumer'));
    this.deliveries++;
    const state = stateOf(message);
    const tag = message.fields.deliveryTag;
    const known = this.entries.get(state.position);
    const entry = known ?? { deliveredAt: 0, redeliveries: state.redeliveries };
    const isFurtherOn = state.redeliveries > entry.redeliveries;
    const isReplacement =
      state.redeliveries === entry.redeliveries && (entry.tag === undefined || deliveryCount(message) === 0);
    const obsolete = isFurtherOn || isReplacement ? entry.tag : tag;
    // A classic queue delivers a message before it is on disk.
    if (obsolete !== undefined) void Promise.resolve(entry.written).then(() => this.settle('ack', obsolete));
    if (obsolete === tag) return;

    Object.assign(entry, { tag, deliveredAt: performance.now(), redeliveries: state.redeliveries });
    this.entries.set(state.position, entry);
    if (!known || (isFurtherOn && this.isLoading)) this.onFound(state);
    entry.onDelivery?.(message);
    if (isNearDeliveryLimit(message)) void this.write(message, state);
    if (this.entries.size > (this.consumers - 0.5) * PER_CONSUMER) this.addConsumer().catch(ignore);
  };

  private async addConsumer(): Promise<void> {
    this.consumers++;
    await this.channel.raw.consume(this.queue, this.take);
  }

  private async until(entry: Entry, holds: (tag: number | undefined) => boolean): Promise<void> {
    while (!holds(entry.tag) && !this.channel.aborted) await this.nextDelivery(entry);
  }

  private nextDelivery(entry: Entry): Promise<ConsumeMessage | undefined> {
    return new Promise((resolve) => {
      if (this.channel.aborted) return resolve(undefined);
      const earlier = entry.onDelivery;
      entry.onDelivery = (message) => {
        entry.onDelivery = undefined;
        earlier?.(message);
        resolve(message);
      };
    });
  }

  private requeue(entry: Entry): void {
    this.settle('reject', entry.tag);
    entry.tag = undefined;
  }

  /** A rejection requeues. */
  private settle(how: 'ack' | 'reject', deliveryTag: number | undefined): void {
    try {
      if (deliveryTag !== undefined && !this.channel.aborted)
        this.channel.raw[how]({ fields: { deliveryTag } } as Message);
    } catch {
      // The connection is closing, so the broker keeps the message.
    }
  }
}

function stateOf(message: Message): WaitingState {
  const { headers = {} } = message.properties;
  return {
    key: keyInHeader(message),
    // A message that someone else has put here comes first.
    position: Number(headers[POSITION_HEADER]) || crc32(message.content),
    dueAt: Number(headers[DUE_HEADER]) || 0,
    redeliveries: redeliveriesOf(message),
  };
}
