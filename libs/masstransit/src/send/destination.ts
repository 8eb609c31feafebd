import { durableEndpoint, type Topology } from '../wire/topology';

export interface DestinationOptions {
  readonly exchange: string;
  readonly routingKey?: string;
  /** Declared before the first send and after every failure. Without one, a missing exchange fails the send. */
  readonly topology?: Topology;
  /** What happens to a message that reaches no queue: it is tried again, reported to the sender, or let go. */
  readonly whenUnrouted: 'retry' | 'report' | 'drop';
  readonly persistent: boolean;
}

export interface Destination extends DestinationOptions {
  readonly routingKey: string;
  /** Sends to destinations with the same key share a channel, and keep their order. */
  readonly key: string;
}

export function destination({ routingKey = '', ...options }: DestinationOptions): Destination {
  const key = JSON.stringify([routingKey, options]);
  return { ...options, routingKey, key };
}

/** A durable queue, made if need be, and reached through its exchange: not every user may use the default one. */
export function queueDestination(name: string): Destination {
  return destination({
    exchange: name,
    topology: durableEndpoint(name),
    whenUnrouted: 'retry',
    persistent: true,
  });
}
