import { randomUUID } from 'node:crypto';
import { ignore } from '@dataflow-host/common';
import type { Channel } from 'amqplib';
import type { Topology } from '../wire/topology';
import type { OpenChannel } from './open-channel';

/**
 * RabbitMQ 4.2 accepts a binding while it auto-deletes the exchange. That binding never routes, and making it
 * again changes nothing. So a throwaway binding takes that risk first, and holds the exchange for the real one.
 */
export async function declare(channel: Channel, topology: Topology): Promise<void> {
  const { queues, exchanges = [], bindings = [] } = topology;
  const mayVanish = (source: string) =>
    exchanges.some(({ name, autoDelete }) => name === source && autoDelete);
  const pins = bindings.flatMap((binding) =>
    'queue' in binding && mayVanish(binding.source) ? { ...binding, routingKey: `pin-${randomUUID()}` } : [],
  );
  await apply(channel, { queues, exchanges: pins.length > 0 ? exchanges : [], bindings: pins });
  await apply(channel, { exchanges, bindings });
  for (const { queue, source, routingKey } of pins) await channel.unbindQueue(queue, source, routingKey);
}

/**
 * Waits as `channel.until` does, and declares `routes` again meanwhile: the broker tells nobody when an
 * exchange or a binding is deleted.
 */
export function keepDeclared(channel: OpenChannel, routes: Topology, everyMs: number, until: AbortSignal) {
  const timer = setInterval(() => void apply(channel.raw, routes).catch(ignore), everyMs).unref();
  return channel.until(until).finally(() => clearInterval(timer));
}

/** Queues come first: when one is locked by another owner, nothing else is left behind. */
async function apply(channel: Channel, { queues, exchanges, bindings }: Topology): Promise<void> {
  for (const { name, ...options } of queues ?? []) await channel.assertQueue(name, options);
  for (const { name, type, ...options } of exchanges ?? []) await channel.assertExchange(name, type, options);
  for (const binding of bindings ?? []) {
    const { source, routingKey = '' } = binding;
    if ('queue' in binding) await channel.bindQueue(binding.queue, source, routingKey);
    else await channel.bindExchange(binding.exchange, source, routingKey);
  }
}
