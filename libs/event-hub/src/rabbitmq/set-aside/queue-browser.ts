import { ignore } from '@dataflow-host/common';
import {
  type Bus,
  copyOf,
  deliveryCount,
  type OpenChannel,
  queueDestination,
} from '@dataflow-host/masstransit';
import type { GetMessage } from 'amqplib';

export interface Browsed {
  readonly raw: GetMessage;
  readonly channel: OpenChannel;
}

const RENEWAL_BATCH = 32;

/**
 * Yields the messages that a queue holds now. Those that the caller does not acknowledge go back to their
 * places at the end, or when the process dies.
 */
export async function* browse(bus: Bus, queue: string): AsyncGenerator<Browsed, void> {
  const channel = await bus.receiving.openNow();
  try {
    let raw = await channel.raw.get(queue);
    if (raw && deliveryCount(raw) >= 2) {
      await renew(bus, channel, queue, raw);
      raw = await channel.raw.get(queue);
    }
    // A replayed message that fails again must not be met a second time.
    let remaining = raw ? raw.fields.messageCount : 0;
    while (raw) {
      yield { raw, channel };
      raw = remaining-- > 0 && (await channel.raw.get(queue));
    }
  } finally {
    await channel.flushAcks(queue).catch(ignore);
    // Unlike a nack, this keeps the order on the quorum queues of RabbitMQ 3 too.
    await channel.close();
  }
}

/** Each look counts towards a quorum queue's delivery limit, so a worn queue is replaced by copies, in order. */
async function renew(bus: Bus, channel: OpenChannel, queue: string, first: GetMessage): Promise<void> {
  const to = queueDestination(queue);
  let copies: Promise<unknown>[] = [];
  let message: GetMessage | false = first;
  for (let remaining = first.fields.messageCount; message; remaining--) {
    const copy = bus.publisher.send(to, copyOf(message), channel);
    // It is awaited below, but may fail before then.
    copy.catch(ignore);
    if (copies.push(copy) === RENEWAL_BATCH) {
      await Promise.all(copies);
      channel.raw.ackAll();
      copies = [];
    }
    message = remaining > 0 && (await channel.raw.get(queue));
  }
  await Promise.all(copies);
  channel.raw.ackAll();
}
