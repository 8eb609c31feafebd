import type { Message } from 'amqplib';
import { type Destination, destination } from '../send/destination';
import { copyOf } from '../wire/copy';
import type { Frame } from '../wire/envelope';
import { countIn, REDELIVERY_COUNT } from '../wire/fault';
import { durableExchange, endpoint } from '../wire/topology';

export function delayQueueOf(queue: string, delayMs: number): string {
  return `${queue}::delay-${delayMs}ms`;
}

/**
 * A queue without consumers, whose messages expire into `queue`. Each delay has its own, since only the oldest message
 * of a queue expires. It is always a quorum queue: a classic one dead-letters without confirms, and can lose a message.
 */
export function delayDestination(queue: string, delayMs: number): Destination {
  const name = delayQueueOf(queue, delayMs);
  const settings = {
    'x-queue-type': 'quorum',
    'x-message-ttl': delayMs,
    'x-dead-letter-exchange': queue,
    'x-dead-letter-strategy': 'at-least-once',
    'x-overflow': 'reject-publish',
  };
  const topology = endpoint(durableExchange(name), { name, durable: true, arguments: settings });
  return destination({ exchange: name, topology, whenUnrouted: 'retry', persistent: true });
}

/** How often the message has come back after a delay. */
export function redeliveriesOf({ properties }: Pick<Message, 'properties'>): number {
  return countIn(properties.headers, REDELIVERY_COUNT);
}

/** A copy with one of its counting headers raised by one. */
export function countedCopy(message: Message, header: string): Frame {
  return copyOf(message, { [header]: countIn(message.properties.headers, header) + 1 });
}
