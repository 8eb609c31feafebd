import { ignore, pause } from '@dataflow-host/common';
import type { BrokerConnection } from './broker-connection';
import { lockWith } from './channel-lock';
import type { OpenChannel } from './open-channel';

const STRANDED_AFTER_MS = 4000;
const CHECK_LISTING_MS = 3000;
/** The other consumers of an unlisted queue notice only while its name stays free. */
export const AFTER_UNLISTING_MS = CHECK_LISTING_MS + 1000;

/**
 * Awaits a request about a classic queue whose messages may be given up. While the queue's cluster node is down,
 * the broker leaves such a request unanswered for a minute. Deleting the queue ends that, and lets it start afresh.
 */
export function outlastDeadNode<T>(
  connection: BrokerConnection,
  queue: string,
  request: Promise<T>,
  strandedAfterMs = STRANDED_AFTER_MS,
) {
  const answered = new AbortController();
  void (async () => {
    const { signal } = answered;
    while (!signal.aborted) {
      await pause(strandedAfterMs, signal);
      if (!signal.aborted) await deleteStranded(connection, queue, signal).catch(ignore);
    }
  })();
  return request.finally(() => answered.abort());
}

/**
 * An auto-delete queue that was replaced during a partition lives on. When it ends, RabbitMQ 4.2 unlists its
 * successor without telling the consumers. This closes their channel with `notFound`. If the name already leads
 * to yet another queue, nothing shows but the silence, so `onListed` lets an idle consumer subscribe anew.
 */
export async function watchListing(
  connection: BrokerConnection,
  channel: OpenChannel,
  queue: string,
  until: AbortSignal,
  onListed: () => void,
): Promise<void> {
  for (;;) {
    await pause(CHECK_LISTING_MS, until);
    if (until.aborted) return;
    await outlastDeadNode(connection, queue, channel.raw.checkQueue(queue));
    onListed();
  }
}

/**
 * One replica at a time. The broker removes a dead queue by name, so a second deletion could take the name from
 * the new queue, whose consumers would never hear of it. A live queue with consumers is refused.
 */
function deleteStranded(connection: BrokerConnection, queue: string, answered: AbortSignal): Promise<void> {
  return connection.use(async ({ raw }) => {
    await lockWith(raw, `${queue}::moving`);
    if (!answered.aborted) await raw.deleteQueue(queue, { ifUnused: true });
  });
}
