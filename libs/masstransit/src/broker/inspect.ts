import { codeOf } from '@dataflow-host/common';
import type { Replies } from 'amqplib';
import { ReplyCode } from '../wire/errors';
import type { BrokerConnection } from './broker-connection';

/** Undefined when the queue does not exist. A failed check closes its channel, so it gets its own. */
export function inspectQueue(
  connection: BrokerConnection,
  queue: string,
): Promise<Replies.AssertQueue | undefined> {
  return unlessMissing(connection.use(({ raw }) => raw.checkQueue(queue)));
}

export async function exchangeExists(connection: BrokerConnection, exchange: string): Promise<boolean> {
  return (await unlessMissing(connection.use(({ raw }) => raw.checkExchange(exchange)))) !== undefined;
}

function unlessMissing<T>(check: Promise<T>): Promise<T | undefined> {
  return check.catch((error: unknown) => {
    if (codeOf(error) === ReplyCode.notFound) return undefined;
    throw error;
  });
}
