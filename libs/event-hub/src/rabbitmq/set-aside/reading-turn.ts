import { backOffMs, codeOf, ignore, messageOf, pause } from '@dataflow-host/common';
import { type Bus, declare, exclusiveQueue, type OpenChannel, ReplyCode } from '@dataflow-host/masstransit';

const LONGEST_WAIT_MS = 20_000;

/**
 * Whoever reads a queue holds its messages for the time, and a second reader would take the queue for empty.
 * So the readers of all processes take turns. The turn lasts until the returned channel is closed.
 */
export async function takeReadingTurn(bus: Bus, lockQueue: string): Promise<OpenChannel> {
  const deadline = performance.now() + LONGEST_WAIT_MS;
  for (let failures = 1; ; failures++) {
    const channel = await bus.receiving.openNow();
    try {
      await declare(channel.raw, { queues: [exclusiveQueue(lockQueue)] });
      // The consumer ends the lock with this channel, and keeps out this connection's other channels.
      await channel.raw.consume(lockQueue, ignore, { exclusive: true });
      return channel;
    } catch (error) {
      await channel.close();
      if (!isTaken(error)) throw error;
      if (performance.now() > deadline) {
        throw new Error(
          `Someone else has been listing, replaying or purging these messages for ${LONGEST_WAIT_MS / 1000} s. Try again later`,
          { cause: error },
        );
      }
    }
    await pause(backOffMs(failures, 20, 500));
  }
}

/** The lock is another connection's, another channel's, or was just being removed. */
function isTaken(error: unknown): boolean {
  const code = codeOf(error);
  return (
    code === ReplyCode.locked || code === ReplyCode.notFound || messageOf(error).includes('in exclusive use')
  );
}
