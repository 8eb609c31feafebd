import { hash } from 'node:crypto';
import { type Bus, readEnvelope } from '@dataflow-host/masstransit';
import type { Message } from 'amqplib';
import type { Ordering } from '../../contract/transport';
import { payloadOf } from '../wire/contracts';

/** On the messages in our own queues, so that a key is read once, and stays when `orderBy` changes. */
export const KEY_HEADER = 'DataFlow-Order-Key';

/** A digest, since a key may be long or private. Undefined if there is no key, which the handler will report. */
export function readKey(bus: Bus, ordering: Ordering, { content }: Message): string | undefined {
  try {
    bus.checkSize(content);
    const key = ordering.keyOf(payloadOf(readEnvelope(content).message) ?? null);
    return key === undefined ? undefined : hash('sha256', key, 'hex').slice(0, 24);
  } catch {
    return undefined;
  }
}

export function keyInHeader({ properties }: Message): string | undefined {
  const key: unknown = properties.headers?.[KEY_HEADER];
  return typeof key === 'string' ? key : undefined;
}

export function partitionOf(key: string | undefined, partitions: number): number {
  return key === undefined ? 0 : parseInt(key.slice(0, 8), 16) % partitions;
}
