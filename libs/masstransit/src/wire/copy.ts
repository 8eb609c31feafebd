import { hash } from 'node:crypto';
import type { Message } from 'amqplib';
import { type Frame, readEnvelope } from './envelope';
import { isFailureHeader } from './fault';
import type { PlainObject } from './fields';

/** How often a quorum queue has had the message back. RabbitMQ 4 drops it after 20 times by default. */
export function deliveryCount({ properties }: Message): number {
  return Number(properties.headers?.['x-delivery-count'] ?? 0);
}

/** The message has had half of those 20 deliveries, and must be replaced by a copy, which starts the count again. */
export function isNearDeliveryLimit(message: Message): boolean {
  return deliveryCount(message) >= 10;
}

/** Recognises a message when it is delivered again, whether or not it has an id. */
export function fingerprint({ content }: Pick<Message, 'content'>): string {
  return hash('sha256', content, 'base64url').slice(0, 22);
}

/** Equal only for deliveries of one and the same message. One without an id has none, since bodies can be equal. */
export function identityOf(message: Pick<Message, 'content' | 'properties'>): string | undefined {
  const id = (message.properties.messageId as string | undefined) ?? idInBody(message.content);
  return id && `${id} ${fingerprint(message)}`;
}

function idInBody(content: Buffer): string | undefined {
  try {
    return readEnvelope(content).messageId;
  } catch {
    return undefined;
  }
}

const BROKER_HEADERS = /^(x-delivery-count|x-acquired-count|x-death|x-(first|last)-death-.*|CC|BCC)$/;

/**
 * A received message, ready to be published again with further headers: without its expiry, its extra routes, or a
 * user id that the broker would check against ours.
 */
export function copyOf(message: Message, added?: PlainObject): Frame {
  return copy(message, added, (name) => BROKER_HEADERS.test(name));
}

/** Like `copyOf`, but without what earlier failures wrote on the message. */
export function freshCopyOf(message: Message, added?: PlainObject): Frame {
  return copy(message, added, (name) => BROKER_HEADERS.test(name) || isFailureHeader(name));
}

function copy(
  { content, properties }: Message,
  added: PlainObject | undefined,
  isLeftOut: (name: string) => boolean,
): Frame {
  const kept = Object.entries(properties.headers ?? {}).filter(([name]) => !isLeftOut(name));
  const headers = { ...Object.fromEntries(kept), ...added };
  return { content, properties: { ...properties, headers, expiration: undefined, userId: undefined } };
}
