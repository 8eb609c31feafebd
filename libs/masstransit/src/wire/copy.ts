import { createHash } from 'node:crypto';
import type { Message } from 'amqplib';
import { type Frame, readEnvelope } from './envelope';
import { isSetAsideHeader } from './fault';
import type { JsonObject } from './fields';

/** How often a quorum queue has had the message back. RabbitMQ 4 drops it after 20 times by default. */
export function deliveryCount({ properties }: Message): number {
  return Number(properties.headers?.['x-delivery-count'] ?? 0);
}

/** Recognises a message when it is delivered again, whether or not it has an id. */
export function fingerprint({ content }: Pick<Message, 'content'>): string {
  return createHash('sha256').update(content).digest('base64url').slice(0, 22);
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

const BROKER_HEADERS = /^(x-delivery-count|x-acquired-count|CC|BCC)$/;

/**
 * A received message, ready to be published again: without its expiry, its extra routes, or a user id
 * that the broker would check against ours. `setAside` replaces what an earlier failure wrote on it.
 */
export function copyOf({ content, properties }: Message, setAside?: JsonObject): Frame {
  const kept = Object.entries(properties.headers ?? {}).filter(
    ([name]) => !BROKER_HEADERS.test(name) && !(setAside && isSetAsideHeader(name)),
  );
  const headers = { ...Object.fromEntries(kept), ...setAside };
  return { content, properties: { ...properties, headers, expiration: undefined, userId: undefined } };
}
