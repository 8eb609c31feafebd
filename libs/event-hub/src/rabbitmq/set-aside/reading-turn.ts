import { backOffMs, codeOf, pause } from '@dataflow-host/common';
import { type Bus, hasLostRace, lockWith, type OpenChannel, ReplyCode } from '@dataflow-host/masstransit';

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
      await lockWith(channel.raw, lockQueue);
      return channel;
    } catch (error) {
      await channel.close();
      if (codeOf(error) !== ReplyCode.locked && !hasLostRace(error)) throw error;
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
