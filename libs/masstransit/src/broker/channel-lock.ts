import { codeOf, ignore, messageOf } from '@dataflow-host/common';
import type { Channel } from 'amqplib';
import { ReplyCode } from '../wire/errors';
import { exclusiveQueue } from '../wire/topology';
import { declare } from './declare';

/** Takes a lock that lasts until the channel closes. If someone else has it, that closes the channel. */
export async function lockWith(channel: Channel, lockQueue: string): Promise<void> {
  await declare(channel, { queues: [exclusiveQueue(lockQueue)] });
  // The consumer ends the lock with this channel, and keeps out this connection's other channels.
  await channel.consume(lockQueue, ignore, { exclusive: true });
}

/** Whether an exclusive consumer was refused because another came first, or its queue was just being removed. */
export function hasLostRace(error: unknown): boolean {
  return codeOf(error) === ReplyCode.notFound || messageOf(error).includes('in exclusive use');
}
