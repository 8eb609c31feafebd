import type { Options } from 'amqplib';

export interface Exchange {
  readonly name: string;
  readonly type: string;
  readonly durable: boolean;
  readonly autoDelete: boolean;
}

export interface Queue extends Options.AssertQueue {
  readonly name: string;
}

export type Binding = { readonly source: string; readonly routingKey?: string } & (
  { readonly queue: string } | { readonly exchange: string }
);

export interface Topology {
  readonly exchanges?: readonly Exchange[];
  readonly queues?: readonly Queue[];
  readonly bindings?: readonly Binding[];
}

export function durableExchange(name: string, type = 'fanout'): Exchange {
  return { name, type, durable: true, autoDelete: false };
}

export function temporaryExchange(name: string): Exchange {
  return { name, type: 'fanout', durable: false, autoDelete: true };
}

/** Quorum queues cannot be auto-delete or exclusive, so such queues opt out of the vhost's default type. */
export const CLASSIC = { 'x-queue-type': 'classic' };

/** MassTransit's endpoint: an exchange and a queue of one name. Without arguments, as its senders declare it. */
export function durableEndpoint(name: string): Topology {
  return endpoint(durableExchange(name), { name, durable: true });
}

/** An endpoint that lasts as long as any replica consumes it, with MassTransit's flags for a temporary exchange. */
export function sharedTemporaryEndpoint(name: string): Topology {
  // Durable, because RabbitMQ 4 deprecates transient queues that are shared.
  return endpoint(temporaryExchange(name), { name, durable: true, autoDelete: true, arguments: CLASSIC });
}

export function exclusiveQueue(name: string): Queue {
  return { name, durable: false, exclusive: true, autoDelete: true, arguments: CLASSIC };
}

export function endpoint(exchange: Exchange, queue: Queue): Topology {
  return { exchanges: [exchange], queues: [queue], bindings: [{ source: exchange.name, queue: queue.name }] };
}

export function mergeTopologies(...parts: Topology[]): Topology {
  return {
    exchanges: parts.flatMap((part) => part.exchanges ?? []),
    queues: parts.flatMap((part) => part.queues ?? []),
    bindings: parts.flatMap((part) => part.bindings ?? []),
  };
}
